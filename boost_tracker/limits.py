"""The largest inputs that are accepted. Past them, the refusal comes before any allocation."""

MAX_FRAME_SIDE = 16_384
MAX_FRAME_PIXELS = 8192 * 8192
MAX_TARGETS = 64
MAX_CACHED_FRAMES = 2_000
MAX_LABEL_BYTES = 256 * 2**20
MAX_LABEL_ROWS = 1_000_000
MAX_MESSAGE_BYTES = 256 * 2**20
MAX_PARAMETER_BYTES = 2**20


def check_frame_size(width: int, height: int) -> None:
    """Raise ValueError for a frame that is empty or past the limits."""
    if min(width, height) < 1:
        raise ValueError(f"the frame is empty ({width}x{height})")
    if max(width, height) > MAX_FRAME_SIDE or width * height > MAX_FRAME_PIXELS:
        raise ValueError(
            f"the {width}x{height} frame is past the limit of {MAX_FRAME_SIDE} pixels a side "
            f"and {MAX_FRAME_PIXELS} in all"
        )
