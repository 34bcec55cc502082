"""Rerun both papers' experiments and our own, and write their tables, plots and strips."""

import argparse
from importlib import import_module
from pathlib import Path

import cv2

from boost_tracker.extras import require
from experiments.inputs import Inputs

EXPERIMENTS = (
    "parag_figures",
    "parag_table2",
    "parag_table3",
    "hu_table1",
    "hu_figures",
    "hu_stages",
    "label_recipe",
    "tuning_transfer",
    "fusion_ablation",
    "fusion_net_ablation",
    "fusion_detector",
    "fusion_recall",
    "fusion_calibration",
    "world_accuracy",
)
"""Modules of this package, each with a `run(inputs, output)`."""


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, not {text!r}")
    return int(text)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="DIR", help="holds sequences/ and uci/")
    add("--out", type=Path, required=True, metavar="DIR", help="where the results are written")
    add("--only", nargs="+", choices=EXPERIMENTS, default=EXPERIMENTS, help="default: all")
    add("--frames", type=_count, metavar="N", help="stop each sequence after N frames")
    add("--seeds", type=_count, metavar="N", help="repeats; default: each experiment's own")
    add("--cache", type=Path, metavar="DIR", help="of decoded footage; default: in --out")
    args = parser.parse_args(arguments)
    cv2.setNumThreads(1)
    try:
        require("the experiments", "matplotlib")
        from experiments.output import Output

        inputs, output = (
            Inputs(args.data, args.frames, args.seeds, args.cache or args.out / "cache"),
            Output(args.out),
        )
        for name in args.only:
            import_module(f"experiments.{name}").run(inputs, output)
    except (ValueError, OSError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
