"""SelShift finds the protein sites whose amino-acid preferences changed with a trait.

The names in `selshift.api` are the public ones, and are imported from here.
"""

from typing import TYPE_CHECKING, Any

from selshift.version import __version__ as __version__

if TYPE_CHECKING:
    from selshift.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the commands can configure BLAS before numpy starts it.
    import selshift.api as api

    if name not in ("__all__", *api.__all__):
        raise AttributeError(f"module 'selshift' has no attribute '{name}'")
    return getattr(api, name)


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]
