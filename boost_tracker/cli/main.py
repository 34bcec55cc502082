"""The entry point. It imports a command's code only once the arguments are parsed."""

import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from boost_tracker.cli.arguments import parser
from boost_tracker.cli.console import INTERRUPTED, complain, warn
from boost_tracker.extras import require


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. Bad input gives one message and the status 1."""
    arguments = parser().parse_args(argv)
    # OpenCV would repeat, in its own words, every fault that we report.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    # A tracker's images and matrices are too small to gain from OpenCV's or BLAS's threads.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        require(arguments.command, "numba", "tqdm")
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: warn([str(message)])
            status: int = import_module(f"boost_tracker.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # As after `| head`. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ValueError as error:
        complain(str(error))
    return 1
