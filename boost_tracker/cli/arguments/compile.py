"""The arguments of `boost-tracker compile`."""

import argparse

SUMMARY = "compile every kernel now, as when building an image, so that no first start waits"


def add_arguments(command: argparse.ArgumentParser) -> None:
    """It takes none."""
