"""The one way that hot loops are compiled."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import config, njit, types

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered so that loops vectorise; NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def reads(dtype: Any, dimensions: int) -> Any:
    """The type of a contiguous array that a kernel only reads; read-only arrays match it too."""
    return types.Array(dtype, dimensions, "C", readonly=True)


def kernel(signature: Any) -> Callable[[F], F]:
    """Compile on import, or load from the cache, for this signature and no other."""
    compiler = partial(njit, signature, nogil=True, fastmath=_FAST_MATH, error_model="numpy")

    def compiled(function: F) -> F:
        try:
            return cast(F, compiler(cache=True)(function))
        except RuntimeError:  # Numba can write neither beside the package nor in the user's home
            return cast(F, compiler(cache=_cache_in_temporary_folder())(function))

    return compiled


def inlined(function: F) -> F:
    """A step that kernels of the same file share. The cache does not see edits in other files."""
    return cast(F, njit(inline="always", fastmath=_FAST_MATH, error_model="numpy")(function))


def _cache_in_temporary_folder() -> bool:
    """Whether that could be done. A cache is code, so nobody else may be able to write there."""
    try:
        folder = Path(tempfile.gettempdir(), f"boost_tracker-kernels-{os.getuid()}")
        folder.mkdir(0o700, exist_ok=True)
        found = folder.lstat()
    except OSError:
        return False
    if private := found.st_uid == os.getuid() and not found.st_mode & 0o077:
        config.CACHE_DIR = str(folder)  # type: ignore[attr-defined]
    return private
