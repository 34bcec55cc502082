"""`boost-tracker compile`: fill the kernels' cache ahead of the first start."""

import re
from argparse import Namespace
from importlib import import_module
from pathlib import Path

import boost_tracker


def run(_: Namespace) -> int:
    """Import each module that has a kernel, which compiles it or finds it in the cache."""
    package = Path(boost_tracker.__file__).parent
    for file in sorted(package.rglob("*.py")):
        if re.search(rb"^@kernel\(", file.read_bytes(), re.MULTILINE):
            import_module(".".join(file.relative_to(package.parent).with_suffix("").parts))
    print("The kernels are ready.")
    return 0
