"""The arguments of `boost-tracker download`."""

import argparse

SUMMARY = "fetch the weights of fusion_net from their makers, and check them"
MAKERS = (
    "https://raw.githubusercontent.com/HonglinChu/SiamTrackers/"
    "248663fde6bf7c40190cf10ee396d5662919ecd3/NanoTrack/models/nanotrackv3"
)


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--models",
        default="",
        metavar="DIR",
        help="the folder to fill, such as one to copy to a robot with no network "
        "(default: BOOST_TRACKER_MODELS, or else the user's cache)",
    )
    command.add_argument(
        "--mirror",
        default=MAKERS,
        metavar="URL",
        help="a copy of the makers' folder NanoTrack/models/nanotrackv3 "
        "(default: theirs on GitHub, at a pinned commit)",
    )
