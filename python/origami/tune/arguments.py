"""Argument types and options that several subcommands share."""

import argparse

MAX_COUNT = 1 << 24


def parse_positive_integer(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MAX_COUNT):
        raise argparse.ArgumentTypeError(f"expected an integer from 1 to {MAX_COUNT}, got {text!r}")
    return int(text)


def add_gpu_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--gpu", required=True, help="a name from `origami gpus`, such as mi300x, or a GPU description")


def add_quantization_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--type",
        metavar="TYPE",
        help="bf16, f16, f32, f8, i8, i4, or a server's name such as int8_w8a16 (default: from the model config)",
    )
    parser.add_argument(
        "--block-shape",
        nargs=2,
        type=parse_positive_integer,
        metavar=("N", "K"),
        help="the weight scale block of an 8-bit type (default: from the model config)",
    )
