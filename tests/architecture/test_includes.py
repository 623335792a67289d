"""The direction of includes between the library's layers, and its dependencies."""

import re
from pathlib import Path

import pytest

LIBRARY = Path(__file__).resolve().parents[2] / "include/origami"
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)

# Top-level headers that every layer may include. The other top-level headers are the public API, above every layer.
BASE_HEADERS = {"bounded_list.hpp", "error.hpp", "math.hpp", "version.hpp"}
LOWER_LAYERS = {
    "base": set(),
    "numeric": {"base"},
    "hardware": {"base", "numeric"},
    "model": {"base", "numeric", "hardware"},
    "select": {"base", "numeric", "hardware", "model"},
    "calibrate": {"base", "numeric", "hardware", "model", "select"},
    "ops": {"base", "numeric", "hardware", "model", "select"},
    "io": {"base", "numeric", "hardware", "model", "select", "calibrate", "ops"},
    "compat": {"base", "numeric", "hardware", "model", "select", "calibrate", "ops", "io"},
}
LOWER_LAYERS["public"] = set(LOWER_LAYERS)


def get_layer(header):
    if header in BASE_HEADERS:
        return "base"
    directory, separator, _ = header.partition("/")
    return directory if separator and directory != "simulator" else "public"


@pytest.fixture(scope="module")
def includes():
    """Pairs of a header's path below include/origami and a path that it includes."""
    return [
        (path.relative_to(LIBRARY).as_posix(), included)
        for path in sorted(LIBRARY.rglob("*.hpp"))
        for included in INCLUDE.findall(path.read_text())
    ]


def test_layers_include_only_lower_layers(includes):
    edges = [(header, path.removeprefix("origami/")) for header, path in includes if re.match(r"origami/.*hpp$", path)]
    assert edges
    violations = [
        f"{header} includes {included}"
        for header, included in edges
        if get_layer(included) not in LOWER_LAYERS[get_layer(header)] | {get_layer(header)}
    ]
    assert violations == []


def test_device_code_avoids_the_builtins_that_nvcc_miscompiles():
    builtin = re.compile(r"std::(count[lr]_\w+|popcount|bit_width|bit_floor|bit_ceil|has_single_bit|gcd|lcm)\(")
    headers = [
        path.relative_to(LIBRARY).as_posix() for path in LIBRARY.rglob("*.hpp") if builtin.search(path.read_text())
    ]
    assert [header for header in headers if get_layer(header) not in {"io", "calibrate"}] == ["numeric/bits.hpp"]


def test_library_headers_are_included_by_full_path(includes):
    relative = [(header, path) for header, path in includes if (LIBRARY / header).parent.joinpath(path).is_file()]
    assert relative == []


def test_only_io_and_the_device_query_have_dependencies(includes):
    violations = [
        f"{header} includes {path}"
        for header, path in includes
        if "." in path and not path.startswith("origami/")
        if get_layer(header) != "io" and not (path.startswith("hip/") and "device" in header)
    ]
    assert violations == []
