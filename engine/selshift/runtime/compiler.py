"""Compiler options, set once. Importing this loads numba, so import kernels where they are used."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

# Code for a generic CPU is half as fast, so each user compiles once, into their own folder.
numba.config.CACHE_DIR = numba.config.CACHE_DIR or user_cache_dir("selshift", appauthor=False)

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    # numba notices edits only in the function's own file, so the name carries the rest.
    function.__qualname__ += "_" + _source_digest(inspect.getmodule(function))
    return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))


def subkernel(function: Function) -> Function:
    """Compile a function that only kernels call. Without a Python wrapper it compiles faster."""
    return cast(Function, numba.extending.register_jitable(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A subkernel that is copied into each caller, where constant arguments unroll its loops."""
    return cast(Function, numba.extending.register_jitable(forceinline=True, **_OPTIONS)(function))


@cache
def _source_digest(module: Any) -> str:
    """A digest of a module's source, and of ours whose functions it imports by name."""
    digest = hashlib.sha256(Path(module.__file__).read_bytes())
    used = {inspect.getmodule(value) for value in vars(module).values() if callable(value)}
    ours = {m.__name__: m for m in used if m and m.__name__.startswith("selshift.")}
    for name in sorted(ours.keys() - {module.__name__}):
        digest.update(_source_digest(ours[name]).encode())
    return digest.hexdigest()[:10]
