"""The page node's parameters. Importing this needs no ROS."""

from dataclasses import dataclass

from boost_tracker.options import Options, option


@dataclass(frozen=True)
class PageOptions(Options):
    port: int = option(0, "On 127.0.0.1. 0 takes a free one. Read only at start.", 0, 65535)
    open_browser: bool = option(False, "Open the page at start, if there is a desktop.")
