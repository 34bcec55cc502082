"""`boost-tracker download`: put the weights of `fusion_net` in the models folder."""

import sys
from argparse import Namespace
from pathlib import Path

from boost_tracker.cli.console import progress, warn
from boost_tracker.extras import require
from boost_tracker.files import staged
from boost_tracker.learning.nanotrack import V3
from boost_tracker.learning.networks import Weights, models_folder

FILES = {"nanotrack_backbone.onnx": V3.backbone, "nanotrack_head.onnx": V3.head}
"""By the makers' names, which do not tell the version."""
LICENCE = (
    "NanoTrack v3 is by Honglin Chu (github.com/HonglinChu/SiamTrackers), "
    "under the Apache-2.0 licence."
)
TIMEOUT = 30.0
"""Seconds of silence from the server."""


def run(arguments: Namespace) -> int:
    """Fetch each file that is missing or damaged. With both whole, no connection is made."""
    folder = models_folder(arguments.models)
    print(LICENCE, flush=True)
    for name, weights in FILES.items():
        if _is_whole(weights, folder):
            print(f"{weights.name} is already there, and its SHA-256 is right.")
            continue
        if (folder / weights.name).exists():
            warn([f"{folder / weights.name} is damaged, so it is fetched again"])
        _fetch(f"{arguments.mirror.rstrip('/')}/{name}", weights, folder)
        print(f"Fetched {weights.name}, and its SHA-256 is right.")
    print(f"The weights are in {folder.absolute()}.")
    if folder != models_folder():
        print("Name that folder, or a copy, in BOOST_TRACKER_MODELS or in fusion_net.models.")
    return 0


def _is_whole(weights: Weights, folder: Path) -> bool:
    try:
        weights.read(folder)
    except ValueError:
        return False
    return True


def _fetch(url: str, weights: Weights, folder: Path) -> None:
    require("download", "pooch")
    import pooch
    from requests import RequestException

    folder.mkdir(parents=True, exist_ok=True)
    print(f"Fetching {url}", file=sys.stderr)
    # pooch.retrieve would not sync the file, and would leave it readable by this user alone.
    with (
        staged(folder / weights.name) as new,
        # pooch tests the bar's truth, which needs a total, before it sets the real one.
        progress(1, "B", unit_scale=True, desc=weights.name) as bar,
    ):
        try:
            pooch.HTTPDownloader(progressbar=bar, timeout=TIMEOUT)(url, new, None)
        except RequestException as error:
            raise ValueError(
                f"cannot fetch {url}: {error}. With no network here, run `boost-tracker download "
                f"--models DIR` on another machine, and copy its files to {folder}"
            ) from None
        if not _is_whole(weights, new.parent):
            raise ValueError(
                f"{url} gave a file whose SHA-256 is not {weights.sha256}, so it was not kept. "
                "A proxy or a login page may be in the way"
            )
