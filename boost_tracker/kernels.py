"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit, types

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered so that loops vectorise; NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def reads(dtype: Any, dimensions: int) -> Any:
    """The type of a contiguous array that a kernel only reads; read-only arrays match it too."""
    return types.Array(dtype, dimensions, "C", readonly=True)


def kernel(signature: Any) -> Callable[[F], F]:
    """Compile on import, or load from the cache, for this signature and no other."""
    compiler = njit(signature, cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")
    return cast(Callable[[F], F], compiler)


def inlined(function: F) -> F:
    """A step that kernels of the same file share. The cache does not see edits in other files."""
    return cast(F, njit(inline="always", fastmath=_FAST_MATH, error_model="numpy")(function))
