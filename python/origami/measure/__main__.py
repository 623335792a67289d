"""Times Triton kernels on random problems, and writes the CSV that `origami calibrate` reads."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from origami.tune import cli, measure


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m origami.measure", description=__doc__)
    parser.add_argument("output", nargs="?", type=Path, default=measure.DEFAULT_OUTPUT, help=measure.OUTPUT_HELP)
    parser.set_defaults(workload=None)
    measure.add_options(parser)
    return cli.run_command(parser, arguments)


if __name__ == "__main__":
    sys.exit(main())
