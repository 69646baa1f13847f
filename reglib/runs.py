"""Stored runs: predictions that are too slow, or need too much, to recompute on every build.

One JSON file per run (format 1), described in book/library.md. It holds no text and no gold form.
"""

import glob
import json
import os
import platform
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from reglib.corpus import PREDICTION_COLUMNS
from reglib.datasets import Dataset
from reglib.errors import ReglibError
from reglib.paths import bundled
from reglib.systems import System

FORMAT = 1
FOLDER = Path("data", "runs")


@dataclass(frozen=True)
class StoredRun:
    """`about` is everything in the file but the predictions."""

    about: dict[str, Any]
    predictions: pd.DataFrame


def identity(corpus: str, system: str, estimator: System, data: Dataset) -> dict[str, Any]:
    """What a stored run must match to be used. A seed that matters is among the settings."""
    settings = {"estimator": type(estimator).__name__, **estimator.get_params()}
    wanted = {"corpus": corpus, "system": system, "checksum": data.checksum, "settings": settings}
    return json.loads(json.dumps(wanted))


def read_run(path: str | os.PathLike[str]) -> StoredRun:
    """Open a stored run."""
    try:
        about = json.loads(Path(path).read_bytes())
        if about["format"] != FORMAT:
            raise ValueError(f"it has format {about['format']}, and this version reads {FORMAT}")
        predictions = pd.DataFrame(about.pop("predictions"), columns=about.pop("columns"))
        return StoredRun(about, predictions[list(PREDICTION_COLUMNS)])
    except (ValueError, KeyError, TypeError) as error:
        raise ReglibError(f"cannot read the stored run {path}: {error}") from error


def find_run(wanted: dict[str, Any], folders: Sequence[Path] | None = None) -> StoredRun | None:
    """The matching run. By default, from the current folder's `data/runs` or the book's own."""
    for folder in folders or (FOLDER, bundled(*FOLDER.parts)):
        for path in sorted(folder.glob(f"{glob.escape(_stem(wanted))}.*.json")):
            run = read_run(path)
            if all(run.about.get(key) == value for key, value in wanted.items()):
                return run
    return None


def store_run(
    wanted: dict[str, Any],
    predictions: pd.DataFrame,
    tools: dict[str, str],
    folder: Path = FOLDER,
    variant: str = "",
    **facts: Any,
) -> Path:
    """Write a run. `variant` keeps one system's files apart; `facts` are its seed and the like."""
    libraries = {name: version(name) for name in ("reglib", "pandas", "scikit-learn")}
    about = {
        "format": FORMAT,
        **wanted,
        **facts,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"python": platform.python_version(), **libraries, **tools},
        "hardware": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "columns": PREDICTION_COLUMNS,
    }
    rows = predictions[list(PREDICTION_COLUMNS)].to_json(orient="values", double_precision=5)
    lines = ",\n".join(json.dumps(row, separators=(",", ":")) for row in json.loads(rows))
    text = f'{json.dumps(about, indent=1)[:-2]},\n "predictions": [\n{lines}\n]}}\n'

    path = folder / ".".join(filter(None, [_stem(wanted), variant, str(facts["seed"]), "json"]))
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        Path(scratch, "run").write_text(text, encoding="utf-8", newline="\n")
        Path(scratch, "run").replace(path)
    return path


def _stem(wanted: dict[str, Any]) -> str:
    return f"{wanted['corpus'].removeprefix('./')}.{wanted['system']}"
