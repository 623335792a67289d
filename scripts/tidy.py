#!/usr/bin/env python3
"""Runs clang-tidy once on each source that CMake compiles. usage: tidy.py BUILD_DIRECTORY

The sources of a unity file are checked as that file, which parses their headers only once.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def select_units(compiled_files: list[str]) -> list[str]:
    """The unity files, which take longest, and then the tracked sources that none of them includes."""
    listing = subprocess.check_output(["git", "ls-files", "*.cpp"], cwd=ROOT, text=True)
    tracked_sources = {str(ROOT / name) for name in listing.splitlines()}
    unity_files = [file for file in compiled_files if "/Unity/" in file]
    included = {source for file in unity_files for source in re.findall(r'#include "(.*)"', Path(file).read_text())}
    return unity_files + sorted(tracked_sources.intersection(compiled_files) - included)


def check_unit(file: str, database_directory: str) -> bool:
    command = ["clang-tidy-22", "--quiet", f"--config-file={ROOT}/.clang-tidy", "-p", database_directory, file]
    if "/Unity/" in file:
        # Dispatch instantiates the same templates for two more widths. The other units check the code that it adds.
        command.append("--extra-arg=-DORIGAMI_NO_CPU_DISPATCH")
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    # One command for each file, or clang-tidy would check it once for each target that compiles it.
    commands = {entry["file"]: entry for entry in json.loads(Path(sys.argv[1], "compile_commands.json").read_text())}
    with tempfile.TemporaryDirectory() as database_directory, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(database_directory, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        results = list(pool.map(lambda file: check_unit(file, database_directory), select_units(list(commands))))
    print(f"clang-tidy: {results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
