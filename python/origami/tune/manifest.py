"""Writes config files without replacing any that someone else wrote or edited."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from .files import parse_json_object, write_atomically

MANIFEST_NAME = ".origami-tune-manifest"


class Manifest:
    """Maps each file that `generate` wrote in `directory` to the SHA-256 digest of its content."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._path = directory / MANIFEST_NAME
        try:
            self._digests = parse_json_object(self._path.read_bytes())
        except (FileNotFoundError, ValueError):
            self._digests = {}  # Every existing file then counts as someone else's.

    def check_replaceable(self, paths: Iterable[Path]) -> None:
        """Raises FileExistsError if any of `paths`, relative to the directory, has content that it did not write."""
        conflicts = [str(self._directory / path) for path in paths if not self._is_replaceable(path)]
        if conflicts:
            raise FileExistsError(
                "nothing was written: these files were not written by origami-tune, or were edited since. "
                "Pass --force to replace them.\n  " + "\n  ".join(conflicts)
            )

    def write_files(self, contents: Mapping[Path, str]) -> None:
        try:
            for path, text in contents.items():
                write_atomically(self._directory / path, text)
                self._digests[path.as_posix()] = hashlib.sha256(text.encode()).hexdigest()
        finally:
            write_atomically(self._path, json.dumps(self._digests, indent=4, sort_keys=True) + "\n")

    def _is_replaceable(self, path: Path) -> bool:
        try:
            content = (self._directory / path).read_bytes()
        except FileNotFoundError:
            return not (self._directory / path).is_symlink()
        return bool(self._digests.get(path.as_posix()) == hashlib.sha256(content).hexdigest())
