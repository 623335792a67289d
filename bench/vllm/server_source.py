"""Runs single modules of vLLM or SGLang without installing the package or its dependencies."""

import builtins
import subprocess
import sys
import zipfile
from collections.abc import Collection, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

VLLM_REQUIREMENT = "vllm==0.36.0"
SGLANG_REQUIREMENT = "sglang==1.0.1"


def extract_sources(requirement: str, prefixes: Sequence[str], directory: Path) -> None:
    """Downloads the Linux wheel of `requirement`, and extracts its members that start with one of `prefixes`."""
    platforms = [f"--platform=manylinux_2_{minor}_x86_64" for minor in (28, 34)]
    options = ["--quiet", "--no-deps", "--only-binary=:all:", "--python-version=3.12", *platforms]
    subprocess.run([sys.executable, "-m", "pip", "download", *options, "--dest", directory, requirement], check=True)
    wheel_path = next(directory.glob("*.whl"))
    with zipfile.ZipFile(wheel_path) as wheel:
        wheel.extractall(directory, [name for name in wheel.namelist() if name.startswith(tuple(prefixes))])
    wheel_path.unlink()


def load_module(path: Path, mocked_packages: Collection[str], **imported_names: Any) -> SimpleNamespace:
    """Executes `path`. An import from `mocked_packages` gives the value in `imported_names`, or else a mock."""
    package = MagicMock()
    for name, value in imported_names.items():
        setattr(package, name, value)

    def import_module(name: str, *arguments: Any) -> Any:
        return package if name.partition(".")[0] in mocked_packages else builtins.__import__(name, *arguments)

    namespace = {
        "__name__": __name__,
        "__file__": str(path),
        "__builtins__": vars(builtins) | {"__import__": import_module},
    }
    exec(compile(path.read_text(encoding="utf-8"), path, "exec"), namespace)
    return SimpleNamespace(**namespace)
