"""The one way that hot loops are compiled and cached."""

import gc
import os
import pickle
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import config, njit, types
from numba.core import caching, serialize

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered so that loops vectorise; NaN and infinity keep their meaning.
_SETTINGS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,  # No kernel is passed as a value, which is all that it is for.
}


def reads(dtype: Any, dimensions: int) -> Any:
    """The type of a contiguous array that a kernel only reads; read-only arrays match it too."""
    return types.Array(dtype, dimensions, "C", readonly=True)


def kernel(signature: Any) -> Callable[[F], F]:
    """Compile on import, or load from the cache, for this signature and no other."""

    def compiled(function: F) -> F:
        if config.DISABLE_JIT:  # type: ignore[attr-defined]
            return function
        dispatcher = njit(nogil=True, **_SETTINGS)(function)
        dispatcher._cache = _cache_for(function)
        with _collection_paused():
            dispatcher.compile(signature)
        dispatcher.disable_compile()
        return cast(F, dispatcher)

    return compiled


def inlined(function: F) -> F:
    """A step that kernels of the same file share. The cache does not see edits in other files."""
    return cast(F, njit(inline="always", **_SETTINGS)(function))


class _Checksummed(caching.CompileResultCacheImpl):
    """Numba would run whatever machine code a damaged or outdated file holds."""

    def reduce(self, result: Any) -> tuple[int, bytes]:
        data = serialize.dumps(super().reduce(result))
        return self._checksum(data), data

    def rebuild(self, context: Any, stored: tuple[int, bytes]) -> Any:
        checksum, data = stored
        if checksum != self._checksum(data):
            raise ValueError("the cached kernel is damaged")
        return super().rebuild(context, pickle.loads(data))

    def _checksum(self, data: bytes) -> int:
        return zlib.crc32(repr(self.locator.get_source_stamp()).encode() + data)


class _Cache(caching.FunctionCache):
    """A cache whose faults, as after a power cut or on a full disk, cost only a compilation."""

    _impl_class = _Checksummed  # type: ignore[assignment]

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):  # Saving reads the index first, which may still be damaged.
            super().save_overload(signature, result)


def _cache_for(function: F) -> Any:
    try:
        return _Cache(function)
    except RuntimeError:  # Numba can write neither beside the package nor in the user's home.
        return _Cache(function) if _cache_in_temporary_folder() else caching.NullCache()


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


@contextmanager
def _collection_paused() -> Iterator[None]:
    """The compiler makes so many objects that collecting them would take an eighth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
