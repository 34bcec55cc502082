"""The tracker node's parameters. They are outside `ros`, since `--config` reads the same files."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from boost_tracker.options import Options, option
from boost_tracker.targets.options import TargetOptions
from boost_tracker.trackers.registry import DEFAULT_TRACKER, TRACKERS, options_class
from boost_tracker.world.options import WorldOptions


@dataclass(frozen=True)
class NodeOptions(WorldOptions, TargetOptions):
    retired: ClassVar[Mapping[str, str]] = {"cores": "All targets are tracked in one process."}

    tracker: str = option(
        DEFAULT_TRACKER,
        "The method. After a live change, it takes over each target from its next clear view.",
        choices=TRACKERS,
    )
    image_transport: str = option(
        "raw",
        "raw reads image; compressed reads image/compressed, for a camera behind a slow link.",
        choices=("raw", "compressed"),
    )
    depth_transport: str = option(
        "raw",
        "raw reads depth; compressedDepth reads depth/compressedDepth.",
        choices=("raw", "compressedDepth"),
    )
    autostart: bool = option(
        True, "Become active at start. Turn it off under a lifecycle manager. Read only at start."
    )
    stamp_on_arrival: bool = option(
        False,
        "Stamp frames with the time of their arrival, for a driver whose stamps are wrong, such as "
        "usb_cam 0.8.1. It hides any real delay before the node, so run that beside the camera.",
    )
    cache_seconds: float = option(
        5.0, "How late a box may come after its frame. Raise it for a slower link.", 0.0, 60.0
    )
    cache_megabytes: int = option(
        256,
        "The most memory that cached frames take. Past it, older frames are thinned out and then "
        "dropped, so raise it for late boxes on a camera above 1080p.",
        1,
        16384,
    )
    stamp_tolerance: float = option(
        0.1,
        "Seconds by which a box's stamp may miss the nearest frame's. Lower it for fast targets.",
        0.0,
        5.0,
    )


def option_groups() -> dict[str, type[Options]]:
    """Every parameter of the node, by prefix."""
    return {"": NodeOptions, **{name: options_class(name) for name in TRACKERS}}
