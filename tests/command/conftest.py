"""The fixture `origami` runs the command: $ORIGAMI_COMMAND, or else build/bin/origami."""

import csv
import io
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Command:
    path = Path(os.environ.get("ORIGAMI_COMMAND", ROOT / "build/bin/origami")).resolve()

    def run(self, *arguments, input=""):
        return subprocess.run(
            [self.path, *map(str, arguments)], input=input, capture_output=True, text=True, timeout=120, check=False
        )

    def __call__(self, *arguments, input=""):
        result = self.run(*arguments, input=input)
        assert result.returncode == 0, result.stderr
        return result

    def get_json(self, *arguments, input=""):
        return json.loads(self(*arguments, "--json", input=input).stdout)

    def get_rows(self, *arguments, input=""):
        return list(csv.DictReader(io.StringIO(self(*arguments, input=input).stdout)))

    def get_error(self, *arguments, input=""):
        """The standard error of a run that fails with a message."""
        result = self.run(*arguments, input=input)
        assert result.returncode in (1, 2), result.stderr
        assert result.stderr.splitlines()[-1].startswith("origami: "), result.stderr
        return result.stderr

    def predict_times(self, rows, *options):
        """predicted_us for each of `rows`, which are CSV text or dictionaries; None for a rejected kernel."""
        text = rows if isinstance(rows, str) else self.format_csv(rows)
        cells = [row["predicted_us"] for row in self.get_rows("predict", "-", *options, input=text)]
        return [float(cell) if cell else None for cell in cells]

    @staticmethod
    def format_csv(rows):
        text = io.StringIO()
        writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        return text.getvalue()

    @staticmethod
    def format_options(fields):
        options = {("-" if len(name) == 1 else "--") + name.replace("_", "-"): value for name, value in fields.items()}
        return [word for option in options.items() for word in option]


@pytest.fixture(scope="session")
def origami():
    return Command()


@pytest.fixture(autouse=True)
def clear_default_profile(monkeypatch):
    monkeypatch.delenv("ORIGAMI_PROFILE", raising=False)
