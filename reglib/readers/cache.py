"""Parsed corpora, kept as Parquet so that each is parsed once."""

import hashlib
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import pandas as pd

from reglib.corpus import Corpus
from reglib.paths import PACKAGE, cache_dir, fingerprint

Tables = dict[str, pd.DataFrame]

_PARTS = ("mentions", "tokens", "phrases", "released", "extra")


def cached(name: str, data_key: str, parse: Callable[[], Corpus]) -> Corpus:
    """The corpus for this data and this version of the readers, parsed only if need be."""

    def as_tables() -> Tables:
        corpus = parse()
        tables = {part: table for part in _PARTS if (table := getattr(corpus, part)) is not None}
        notes = {"lacks": corpus.lacks, "skipped": corpus.skipped}
        return tables | {k: pd.Series(v, dtype="str").to_frame("reason") for k, v in notes.items()}

    tables = cached_tables(data_key, as_tables)
    lacks, skipped = tables.pop("lacks").reason.to_dict(), tables.pop("skipped").reason.tolist()
    return Corpus(name, **tables, lacks=lacks, skipped=skipped)


def cached_tables(data_key: str, parse: Callable[[], Tables]) -> Tables:
    """Named tables, kept together in one file that appears whole or not at all."""
    code = [*PACKAGE.glob("readers/*.py"), PACKAGE / "corpus.py", PACKAGE / "chains.py"]
    key = hashlib.sha256(f"{data_key} {fingerprint(code, PACKAGE)}".encode()).hexdigest()
    path = cache_dir() / "corpora" / f"{key[:24]}.zip"
    with suppress(FileNotFoundError, zipfile.BadZipFile):  # not cached yet, or damaged on disk
        return _load(path)
    tables = parse()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        with zipfile.ZipFile(draft, "w") as archive:
            for name, table in tables.items():
                archive.writestr(name, table.to_parquet())
        draft.replace(path)
    return _load(path)


def _load(path: Path) -> Tables:
    with zipfile.ZipFile(path) as archive:
        return {name: pd.read_parquet(BytesIO(archive.read(name))) for name in archive.namelist()}
