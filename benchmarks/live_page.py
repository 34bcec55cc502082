"""The live page in headless Chromium, which shares this machine's cores and draws without a GPU."""

import re
import statistics
import threading
import time
from argparse import Namespace

from browser import Tab, chromium
from confinement import confine_ros
from harness import FIRST_START, Client, image
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from benchmarks import clips
from benchmarks.timing import Tables, figure
from boost_tracker.ros.common.stamps import nanoseconds_of

RATE = 30
FRAMES = 150

_TIME_PICTURES = """async (seconds) => {
    const { current } = await import("./live.js"), shown = {}, end = Date.now() + 1000 * seconds;
    while (Date.now() < end) {
        await new Promise(requestAnimationFrame);
        shown[current().stamp] ??= Date.now() / 1000;
    }
    return shown;
}"""


def live(arguments: Namespace) -> Tables:
    confine_ros()
    with chromium() as browser:
        rows = [_live_row(browser, size, arguments.tracker) for size in (clips.VGA, clips.FULL_HD)]
    yield (
        f"From a frame's stamp to the live page's screen, with a raw camera at {RATE} Hz",
        ["frame", "node's delay, ms", "page's over it, ms", "p95, ms", "frames shown a second"],
        rows,
    )


def _live_row(browser: object, size: clips.Size, tracker: str) -> list[str]:
    """Each frame's time on the screen is compared with that of its own detections."""
    clip, done, answered = clips.clip(size), threading.Event(), {}
    with Client() as ros:
        ros.start("tracker_node", tracker=tracker)
        page, camera = ros.start("page_node"), ros.publisher(Image, "image")
        ros.node.create_subscription(
            Detection2DArray,
            "boost_tracker/detections",
            lambda array: answered.setdefault(nanoseconds_of(array.header), time.time()),
            10,
        )
        ros.matched(camera)
        url = ros.wait(lambda: re.search(r"http://\S+", page.output), FIRST_START)[0]

        def film() -> None:
            messages, due = [image(frame, 0) for frame in clip.frames], time.monotonic()
            for message in clips.looped(messages, None):
                stamp = message.header.stamp
                stamp.sec, stamp.nanosec = divmod(time.time_ns(), 10**9)
                camera.publish(message)
                due = max(due + 1 / RATE, time.monotonic())
                ros.pause(due - time.monotonic())
                if done.is_set():
                    return

        (filming := threading.Thread(target=film)).start()
        try:
            tab = Tab(browser, url)
            tab.shows("#freshness", "Live")
            x, y, w, h = clip.box
            tab.drag((x, y), (x + w, y + h))
            tab.shows("#targets", "tracking")
            shown = tab.page.evaluate(_TIME_PICTURES, FRAMES / RATE)
            tab.close()
        finally:
            done.set()
            filming.join()
    both = {int(stamp): when for stamp, when in shown.items() if int(stamp) in answered}
    own = [1e3 * (answered[stamp] - stamp * 1e-9) for stamp in both]
    over = [1e3 * (when - answered[stamp]) for stamp, when in both.items()]
    figures = statistics.median(own), statistics.median(over), statistics.quantiles(over, n=20)[-1]
    return [clips.name_of(size), *map(figure, (*figures, len(shown) * RATE / FRAMES))]
