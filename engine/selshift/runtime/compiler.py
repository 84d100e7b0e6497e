"""Compiler options, set once. Importing this loads numba, so import kernels where they are used."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core.caching import CacheImpl, FunctionCache, UserProvidedCacheLocator
from numba.core.runtime import rtsys
from platformdirs import user_cache_dir

from selshift.version import __version__

Function = TypeVar("Function", bound=Callable[..., Any])

# Code for a generic CPU is half as fast, so each user compiles once, into their own folder.
numba.config.CACHE_DIR = numba.config.CACHE_DIR or user_cache_dir("selshift", appauthor=False)

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _Locator(UserProvidedCacheLocator):
    """Files a kernel by what it is, and not by where SelShift is installed.

    numba's own rule would have a bundle's two programs discard each other's kernels, and a moved
    bundle compile again.
    """

    def __init__(self, function: Any, file: str) -> None:
        super().__init__(function, file)
        self._digest = _source_digest(inspect.getmodule(function))

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator | None":
        if function.__module__.startswith("selshift."):
            with suppress(OSError):
                locator = cls(function, file)
                locator.ensure_cache_path()
                return locator
        return None

    def get_cache_path(self) -> str:
        build = f"{__version__}-numba-{numba.__version__}-{get_host_cpu_name()}"
        return str(Path(numba.config.CACHE_DIR, build))

    def get_source_stamp(self) -> str:
        return self._digest


CacheImpl._locator_classes.insert(0, _Locator)


class _Cache(FunctionCache):
    """Loads a kernel without first importing all of numba's compiler, which takes half a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    # The name keeps apart the files of two checkouts that share a cache.
    function.__qualname__ += "_" + _source_digest(inspect.getmodule(function))
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder can be written, so each run compiles for itself.
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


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
