"""JSON input and atomic output."""

import json
import os
from pathlib import Path
from typing import Any


def parse_json_object(content: bytes | str) -> dict[str, Any]:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise ValueError(f"expected a JSON object, got {type(document).__name__}")
    return document


def write_atomically(path: Path, text: str) -> None:
    """A failed or interrupted write leaves the previous file intact. A device or a pipe is written directly."""
    content = text.encode(errors="surrogateescape")
    if path.exists() and not path.is_file():
        path.write_bytes(content)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".origami-tune-{os.getpid()}.tmp")
    try:
        temporary_path.write_bytes(content)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
