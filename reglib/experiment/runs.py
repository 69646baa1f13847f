"""Stored runs: predictions that are too slow, or need too much, to recompute on every build.

One JSON file per run (format 1), described in book/library.md. It holds no text and no gold form.

The file is called `<corpus>.<system>.<seed>.json`. Before the seed stand a language model's preset
and placeholders, a causal model's name, any other set of forms, and a short digest if a different
run has that name already. Storing replaces only a run of the same system on the same data.

A language model's run has further keys. The first four must match too.

    placeholders, weights: their kind, and a digest of the model if it is a folder.
    text_pin: for WSJ, a digest of its sources. Its `checksum` leaves the licensed text out.
    text_checksum: the checksum with the text.
    slots, device: the size of each split, and the hardware. `bfloat16` means mixed precision.
    curve: for each `epoch`, its `train_loss`, `dev_loss`, `dev_accuracy` and `dev_macro_f1`.

A run's `seconds` are no benchmark, since other work may have shared its machine. Another machine
gives a result as different as another seed's.
"""

import glob
import json
import os
import platform
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from reglib.cache.digests import digest, file_digest
from reglib.cache.tracking import note
from reglib.disk.files import replacing
from reglib.disk.paths import bundled, cache_dir
from reglib.errors import ReglibError
from reglib.forms import forms_in

FORMAT = 1
FOLDER = Path("data", "runs")
_IDENTITY = ("corpus", "system", "checksum", "settings", "placeholders", "text_pin", "weights")


@dataclass(frozen=True)
class StoredRun:
    """`about` is everything in the file but the predictions. A run may lack those for `dev`."""

    about: dict[str, Any]
    predictions: pd.DataFrame
    dev: pd.DataFrame | None = None

    @property
    def forms(self) -> tuple[str, ...]:
        return forms_in(self.predictions)


def read_run(path: str | os.PathLike[str]) -> StoredRun:
    """Open a stored run."""
    note("file", path, file_digest(path))
    return _read(Path(path))


def find_runs(wanted: dict[str, Any]) -> Iterator[tuple[Path, StoredRun]]:
    """The runs with this identity, from the current folder's `data/runs` and then the book's own."""
    note("run", sought := f"{_stem(wanted)} {_identity(wanted)}", run_digest(sought))
    return ((path, _read(path)) for path in _find(sought))


def run_digest(sought: str) -> str | None:
    """The state of what `find_runs` looked for."""
    found = list(dict.fromkeys(map(file_digest, _find(sought))))
    return digest(found) if found else None


def store_run(run: StoredRun, tools: dict[str, str], variant: str = "") -> Path:
    """Write a run into `data/runs`. `variant` keeps one system's files apart.

    It replaces only a run of the same system on the same data. Beside any other, its name gets a
    digest of those.
    """
    libraries = {name: version(name) for name in ("reglib", "pandas", "scikit-learn")}
    about = {
        "format": FORMAT,
        **run.about,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"python": platform.python_version(), **libraries, **tools},
        "hardware": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "columns": list(run.predictions),
    }
    tables = {"predictions": run.predictions, "dev_predictions": run.dev}
    parts = [f' "{key}": [\n{_lines(rows)}\n]' for key, rows in tables.items() if rows is not None]
    text = ",\n".join([json.dumps(about, indent=1)[:-2], *parts]) + "}\n"
    identity = _identity(about)
    for mark in ("", identity[:8], digest([identity, about.get("text_checksum")])[:16]):
        parts = [_stem(about), variant, mark, str(about["seed"]), "json"]
        path = FOLDER / ".".join(filter(None, parts))
        if not path.exists() or _is_same(_read(path).about, about):
            break
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
    return path


def _read(path: Path) -> StoredRun:
    try:
        about = json.loads(path.read_bytes())
        if about["format"] != FORMAT:
            raise ValueError(f"it has format {about['format']}, and this version reads {FORMAT}")
        columns, dev = about.pop("columns"), about.pop("dev_predictions", None)
        test = _table(about.pop("predictions"), columns)
        return StoredRun(about, test, None if dev is None else _table(dev, columns))
    except (ValueError, KeyError, TypeError) as error:
        raise ReglibError(f"cannot read the stored run {path}: {error}") from error


def _lines(table: pd.DataFrame) -> str:
    rows = json.loads(table.to_json(orient="values", double_precision=5))
    return ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows)


def _table(rows: list[list[Any]], columns: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=columns)
    if len(twice := table["mention"][table["mention"].duplicated()]):
        raise ValueError(f"it predicts {twice.iloc[0]!r} twice")
    return table[["mention", "predicted", *table.filter(regex="^p_")]]


def _find(sought: str) -> Iterator[Path]:
    stem, identity = sought.rsplit(" ", 1)
    # The last folder is where earlier releases kept the language models that they trained.
    for folder in (FOLDER, bundled(*FOLDER.parts), cache_dir() / "runs"):
        for path in sorted(folder.glob(f"{glob.escape(stem)}.*.json")):
            if _identity_of(path, file_digest(path)) == identity:
                yield path


@cache
def _identity_of(path: Path, contents: str | None) -> str:
    return _identity(_read(path).about)


def _is_same(one: dict[str, Any], other: dict[str, Any]) -> bool:
    same_text = one.get("text_checksum") == other.get("text_checksum")
    return same_text and _identity(one) == _identity(other)


def _identity(about: dict[str, Any]) -> str:
    known_by = {key: about[key] for key in _IDENTITY if key in about}
    if about["settings"].get("estimator") == "MLP":  # some files say which device trained it
        known_by["settings"] = {k: v for k, v in about["settings"].items() if k != "device"}
    return digest(known_by)[:16]


def _stem(about: dict[str, Any]) -> str:
    return f"{about['corpus'].removeprefix('./')}.{about['system']}"
