"""Where saved targets are kept."""

import os
from pathlib import Path
from urllib.parse import quote

SUFFIX = ".target"


def target_file(folder: str, id: str) -> Path:
    """The file of this id in `target_folder`. The id is percent-encoded, so it is never a path."""
    default = Path(os.environ.get("ROS_HOME") or "~/.ros", "boost_tracker", "targets")
    # Path.expanduser raises RuntimeError for an unknown user; this leaves the name as it is.
    return Path(os.path.expanduser(folder or default), quote(id, safe="") + SUFFIX)  # noqa: PTH111
