"""How frames are placed in the world. Importing this is cheap."""

from dataclasses import dataclass

from boost_tracker.options import Options, option


@dataclass(frozen=True)
class WorldOptions(Options):
    fixed_frame: str = option(
        "odom", "The tf frame of filtered positions. It should stand still and never jump."
    )
    depth_tolerance: float = option(
        0.05,
        "Seconds by which depth may miss the frame's stamp. Raise it for a slow depth camera.",
        0.0,
        5.0,
    )
    rectified: str = option(
        "auto",
        "Whether the image is already free of distortion. auto: if its topic has the word rect.",
        choices=("auto", "raw", "rectified"),
    )
