"""Entry point of `origami-tune`. Each subcommand module has `add_parser(subparsers)`, which sets a `run` default."""

import argparse
import os
import sys
from collections.abc import Sequence

import origami

from . import calibrate, check, generate, measure, shapes

PROGRAM = "origami-tune"
SUBCOMMANDS = (generate, check, shapes, measure, calibrate)
EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(PROGRAM, description="From a model or a log to the files that a server loads.")
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {origami.__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for subcommand in SUBCOMMANDS:
        subcommand.add_parser(subparsers)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    return run_command(build_parser(), arguments)


def run_command(parser: argparse.ArgumentParser, arguments: Sequence[str] | None) -> int:
    options = parser.parse_args(arguments)
    try:
        exit_status: int = options.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # The interpreter flushes stdout at exit.
        return EXIT_BROKEN_PIPE
    except (OSError, RuntimeError, ValueError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    return exit_status
