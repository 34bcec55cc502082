"""Follow a simulated person over real ROS 2, and say whether that worked. Run by scripts/demo."""

import argparse
import re
import sys
from pathlib import Path

from boost_tracker.ros.common.running import run
from boost_tracker.ros.tools.demo.runner import CONFIG, DemoRunner, Setup
from boost_tracker.ros.tools.demo.verdict import Recording, judge
from boost_tracker.ros.tools.demo.video import write_video
from boost_tracker.trackers.registry import DEFAULT_TRACKER, TRACKERS


def local_profile() -> str:
    """The shipped profile for a camera, with the line that keeps it on this machine."""
    profile = (CONFIG / "large_images.xml").read_text()
    return re.sub("<!-- (<interfaceWhiteList>.*) -->", r"\1", profile)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("--tracker", choices=TRACKERS, default=DEFAULT_TRACKER)
    parser.add_argument("--width", type=int, default=640, help="of the camera's image, in pixels")
    parser.add_argument("--out", type=Path, default=Path("out"), help="folder for the video")
    parser.add_argument(
        "--live", action="store_true", help="mark and follow from a browser, until Ctrl-C"
    )
    parser.add_argument("--port", type=int, default=0, help="of the live page; 0 takes a free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    given = parser.parse_args()
    setup = Setup(
        given.tracker,
        given.width,
        given.out.resolve(),
        given.live,
        given.port,
        not given.no_browser,
    )
    try:
        setup.out.mkdir(parents=True, exist_ok=True)
        setup.profile.write_text(local_profile())
    except OSError as error:
        parser.error(str(error))
    recording, runners = Recording(), []

    def start() -> DemoRunner:
        runners.append(DemoRunner(recording, setup))
        return runners[0]

    run(start, DemoRunner.finished)
    if failure := runners[0].failure:
        sys.exit(f"The demo failed: {failure}.")
    if setup.live:
        return
    checks = judge(recording)
    print("", *checks, sep="\n")
    video = setup.out / "demo.mp4"
    try:
        write_video(recording, video)
    except (OSError, ValueError) as error:
        sys.exit(f"The demo failed: {error}.")
    print(f"\nThe annotated video is {video}")
    if not all(check.passed for check in checks):
        sys.exit(f"The demo failed: {setup.tracker} did not pass every check.")


if __name__ == "__main__":
    main()
