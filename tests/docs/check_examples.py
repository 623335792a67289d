#!/usr/bin/env python3
"""Compiles or runs every example in README.md and docs/*.md.

Each page runs in a temporary copy of the repository, with `origami` on the path. The words after a fence say how:

  cpp         A whole program if it defines main. Otherwise statements, which see those above them on the page.
  cpp global  Declarations at namespace scope, for the statements of the page.
  python      Run after the page's earlier Python blocks.
  pycon       Likewise, as a doctest.
  sh          Must succeed.
  console     Lines that start with "$ " are run, and must print the lines below them. "..." matches anything.
  console varies
              Likewise, but the output holds predictions, so it is not compared. --update refreshes it.
  file=NAME   Saved under that name, for the blocks below it.
  skip WHY    Not run, for the reason given.
  text, math, mermaid, csv, json, yaml, bibtex
              Not an example.

A block inside an HTML comment is run like any other, which hides set-up from the reader.
"""

import argparse
import doctest
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^(?P<indent> *)```(?P<info>.*)\n(?P<code>(?s:.*?))^(?P=indent)```$", re.MULTILINE)
INCLUDE = re.compile(r"^#include.*", re.MULTILINE)
PROMPT = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.MULTILINE)
TEXT_LANGUAGES = {"text", "math", "mermaid", "csv", "json", "bibtex", "yaml"}
COMPILE = "${CXX:-c++} -std=c++20 -Iinclude -I. example.cpp -o example -pthread && ./example"
PYTHON_PRELUDE = """
import doctest as _doctest, sys as _sys
def _session(text, page, line):
    test = _doctest.DocTestParser().get_doctest(text, globals(), page, page, line)
    if _doctest.DocTestRunner(optionflags=_doctest.ELLIPSIS).run(test, clear_globs=False).failed:
        _sys.exit(1)
    globals().update(test.globs)
"""


class ExampleError(Exception):
    pass


@dataclass
class Block:
    words: list[str]
    code: str
    line: int


@dataclass
class Page:
    path: Path
    directory: Path
    update: bool
    count: int = 0
    includes: list[str] = field(default_factory=lambda: ["#include <origami/origami.hpp>"])
    declarations: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    python: list[str] = field(default_factory=list)

    def check(self) -> None:
        text = self.path.read_text()
        for fence in FENCE.finditer(text):
            code = re.sub(f"(?m)^{fence['indent']}", "", fence["code"])
            block = Block(fence["info"].split(), code, text.count("\n", 0, fence.start()) + 1)
            try:
                self.add_block(block)
            except ExampleError as error:
                raise ExampleError(f"the block at line {block.line}: {error}") from None
        if self.declarations or self.statements:
            scopes = ["int main() {", *("{\n" + each for each in self.statements), "}" * len(self.statements), "}"]
            self.run_cpp("\n".join([*self.includes, *self.declarations, *scopes]))
        if self.python:
            (self.directory / "example.py").write_text("\n".join([PYTHON_PRELUDE, *self.python]))
            self.run(f"'{sys.executable}' example.py")

    def add_block(self, block: Block) -> None:
        match block.words:
            case [_, "skip", _, *_]:
                return
            case [language] if language in TEXT_LANGUAGES:
                return
            case [_, target] if target.startswith("file="):
                path = self.directory / target.removeprefix("file=")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(block.code)
            case ["cpp"] if re.search(r"\bint main\(", block.code):
                self.run_cpp(self.add_line_directive(block))
            case ["cpp"] | ["cpp", "global"]:
                self.includes += INCLUDE.findall(block.code)
                scope = self.declarations if "global" in block.words else self.statements
                scope.append(INCLUDE.sub("", self.add_line_directive(block)))
            case ["python"]:
                source = "\n" * block.line + block.code
                self.python.append(f"exec(compile({source!r}, {str(self.path)!r}, 'exec'))")
            case ["pycon"]:
                self.python.append(f"_session({block.code!r}, {str(self.path)!r}, {block.line})")
            case ["sh" | "bash"]:
                self.run(block.code)
            case ["console"] | ["console", "varies"] if block.code.startswith("$ "):
                for prompt in PROMPT.finditer(block.code):
                    self.run_prompt(prompt, varies="varies" in block.words)
            case _:
                raise ExampleError(f"'{' '.join(block.words)}' is not a marking that --help lists")
        self.count += 1

    def add_line_directive(self, block: Block) -> str:
        return f'#line {block.line + 1} "{self.path}"\n{block.code}'

    def run_cpp(self, source: str) -> None:
        (self.directory / "example.cpp").write_text(source)
        self.run(COMPILE)

    def run_prompt(self, prompt: re.Match[str], varies: bool) -> None:
        shows_error = prompt["output"].startswith("origami: ")
        printed = self.run(prompt["command"], may_fail=shows_error)
        expected = prompt["output"].rstrip()
        if doctest.OutputChecker().check_output(expected, printed.rstrip(), doctest.ELLIPSIS):
            return
        if self.update:
            self.path.write_text(self.path.read_text().replace(prompt[0], f"$ {prompt['command']}\n{printed}"))
        elif not varies:
            raise ExampleError(f"`{prompt['command']}` prints other text (--update rewrites the page):\n{printed}")

    def run(self, script: str, may_fail: bool = False) -> str:
        search_path = [str(self.directory / "build/bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
        result = subprocess.run(
            ["bash", "-ec", script],
            cwd=self.directory,
            env=os.environ | {"PATH": os.pathsep.join(search_path)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if result.returncode != 0 and not may_fail:
            raise ExampleError(f"`{script.strip()}` failed:\n{result.stdout}")
        return result.stdout


def check_page(path: Path, build: Path, update: bool) -> bool:
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory, "origami")
        excluded = [entry.name for pattern in (".*/", "build*/") for entry in ROOT.glob(pattern)]
        shutil.copytree(ROOT, directory, ignore=lambda parent, _: excluded if Path(parent) == ROOT else [])
        (directory / "build").mkdir()
        (directory / "build/bin").symlink_to(build.resolve() / "bin")
        page = Page(path.resolve(), directory, update)
        try:
            page.check()
        except ExampleError as error:
            print(f"{path}: {error}", flush=True)
            return False
    print(f"{path}: {page.count} examples", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", nargs="*", type=Path, default=sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]))
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the directory that holds bin/origami")
    parser.add_argument("--update", action="store_true", help="rewrite console output that has changed")
    arguments = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda page: check_page(page, arguments.build, arguments.update), arguments.pages))
    print(f"docs: {results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
