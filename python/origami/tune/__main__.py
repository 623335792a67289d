"""Runs `origami-tune` as `python -m origami.tune`."""

import sys

from .cli import main

if __name__ == "__main__":
    sys.exit(main())
