"""RVL, the run-length code of `compressedDepth` (Wilson 2017, Fast Lossless Depth Compression)."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import kernel, reads
from boost_tracker.limits import check_frame_size


def decode_rvl(data: bytes) -> NDArray[np.uint16]:
    """The (H, W) counts behind a width, a height and 32-bit words; ValueError if they are bad."""
    words = np.frombuffer(data, "<u4", len(data) // 4)
    width, height = (int(side) for side in words[:2]) if len(words) > 2 else (0, 0)
    check_frame_size(width, height)
    counts = np.zeros(height * width, np.uint16)
    if not _fill(np.require(words[2:], np.uint32, "A"), counts):
        raise ValueError(f"the {width}x{height} RVL image is corrupt")
    return counts.reshape(height, width)


@kernel(types.boolean(reads(types.uint32, 1), types.uint16[::1]))
def _fill(words: NDArray[np.uint32], counts: NDArray[np.uint16]) -> bool:
    """Whether the words fill the image exactly.

    A number is stored three bits to a nibble, whose fourth bit says that more follow. The numbers
    are a count of holes, a count of samples, each sample's zigzag difference, and so on.
    """
    place = number = shift = previous = samples_left = 0
    holes_next = True
    for i in range(8 * len(words)):
        nibble = int(words[i >> 3]) >> (28 - 4 * (i & 7))
        number |= (nibble & 7) << shift
        shift += 3
        if nibble & 8:
            if shift > 30:
                return False
            continue
        if samples_left:
            previous += (number >> 1) ^ -(number & 1)
            counts[place] = previous
            place, samples_left = place + 1, samples_left - 1
        elif holes_next:
            place, holes_next = place + number, False
        else:
            samples_left, holes_next = number, True
        if place + samples_left > len(counts):
            return False
        if place == len(counts):
            return True
        number = shift = 0
    return False
