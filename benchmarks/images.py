"""The work on a frame before and after tracking, beside copying it or the bare library call."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from image_messages import compressed, encode, header, image

from benchmarks import clips
from benchmarks.clips import FULL_HD, UHD, VGA
from benchmarks.timing import Tables, figure, installed, median_ms
from boost_tracker.imaging.decoding import ENCODINGS, Decoder, decode_depth
from boost_tracker.imaging.drawing import Mark, draw_overlay
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.registry import create_tracker
from boost_tracker.world.depth import TargetRange

SIZES = VGA, FULL_HD, UHD
Calls = dict[str, Callable[[], object]]


def encodings(_: Namespace) -> Tables:
    yield _by_size("Median ms from a message to a tracker's frame", "encoding", _decodings)


def outputs(_: Namespace) -> Tables:
    yield _by_size("Median ms for the debug images and the range", "output", _outputs)


def _by_size(
    title: str, subject: str, calls: Callable[[clips.Clip], Calls]
) -> tuple[str, list[str], list[list[str]]]:
    cv2.setNumThreads(1)
    rows: dict[str, list[str]] = {}
    for size in SIZES:
        clip = clips.clip(size, frames=2)
        for name, call in (calls(clip) | {"floor: copying the frame": clip.frames[0].copy}).items():
            rows.setdefault(name, [name]).append(figure(median_ms(call, repeats=5)))
    return title, [subject, *map(clips.name_of, SIZES)], list(rows.values())


def _decodings(clip: clips.Clip) -> Calls:
    def decoding(message: object) -> Callable[[], Frame]:
        decoder = Decoder()
        return lambda: Frame(decoder.decode(message))

    pixels = clip.frames[0]
    calls: Calls = {name: decoding(encode(pixels, name)) for name in ENCODINGS}
    calls["bgr8, padded rows"] = decoding(encode(pixels, "bgr8", padding=16))
    calls["mono16, big-endian"] = decoding(encode(pixels, "mono16", big_endian=True))
    for kind in "jpeg", "png":
        data = cv2.imencode(f".{kind}", pixels)[1]
        calls[kind] = decoding(compressed(data, kind))
        calls[f"floor: imdecode, {kind}"] = partial(cv2.imdecode, data, cv2.IMREAD_UNCHANGED)
    return calls


def _outputs(clip: clips.Clip) -> Calls:
    pixels = clip.frames[0]
    marks = [Mark(str(id), box, 1.0) for id, box in enumerate(clips.spread(clip.box, 20))]
    calls: Calls = {
        "overlay, 1 target": partial(draw_overlay, pixels, marks[:1]),
        "overlay, 20 targets": partial(draw_overlay, pixels, marks),
    }
    for name in installed():
        tracker = create_tracker(name)
        tracker.init(pixels, clip.box)
        tracker.update(clip.frames[1])
        calls[f"confidence, {name}"] = tracker.confidence_map
    for encoding, depth in ("16UC1", clip.depth), ("32FC1", clip.depth / np.float32(1000)):
        message = image(depth, encoding)
        message.header = header()
        calls[f"range, {encoding}"] = partial(_range, TargetRange(), clip, message)
    return calls


def _range(target: TargetRange, clip: clips.Clip, message: object) -> None:
    depth = decode_depth(message)
    assert target.update(clip.frames[0], clip.box, depth, 0.0), "the target has no range"
