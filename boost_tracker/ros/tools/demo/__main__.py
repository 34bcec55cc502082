"""Follow a simulated target over real ROS 2, and say whether that worked. Run by scripts/demo."""

import argparse
import re
import sys
from pathlib import Path

from boost_tracker.control.following import FollowerOptions
from boost_tracker.ros.common.running import run
from boost_tracker.ros.tools.demo.director import Director
from boost_tracker.ros.tools.demo.film import write_film
from boost_tracker.ros.tools.demo.verdict import Recording, judge
from boost_tracker.trackers.registry import DEFAULT_TRACKER, TRACKERS

PROFILE = Path(__file__).parents[4] / "config/large_images.xml"


def local_profile() -> str:
    """The shipped profile for a camera, with the line that keeps it on this machine."""
    return re.sub("<!-- (<interfaceWhiteList>.*) -->", r"\1", PROFILE.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("--tracker", choices=TRACKERS, default=DEFAULT_TRACKER)
    parser.add_argument("--width", type=int, default=640, help="of the camera's image, in pixels")
    parser.add_argument("--out", type=Path, default=Path("out"), help="folder for the video")
    arguments = parser.parse_args()
    profile = arguments.out.resolve() / "camera_profile.xml"
    try:
        arguments.out.mkdir(parents=True, exist_ok=True)
        profile.write_text(local_profile())
    except OSError as error:
        parser.error(str(error))
    recording, directors = Recording(), []

    def start() -> Director:
        directors.append(Director(recording, arguments.tracker, arguments.width, profile))
        return directors[0]

    run(start, Director.finished)
    if failure := directors[0].failure:
        sys.exit(f"The demo failed: {failure}.")
    checks = judge(recording, FollowerOptions().distance)
    print("", *checks, sep="\n")
    video = arguments.out.resolve() / "demo.mp4"
    write_film(recording, video, video.with_suffix(".jpg"))
    print(f"\nThe annotated video is {video}")
    if not all(check.passed for check in checks):
        sys.exit(f"The demo failed: {arguments.tracker} did not pass every check.")


if __name__ == "__main__":
    main()
