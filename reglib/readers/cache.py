"""Parsed corpora, kept as Parquet so that each is parsed once."""

import hashlib
import json
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import pandas as pd

from reglib.corpus import Corpus
from reglib.paths import PACKAGE, cache_dir, fingerprint

_TABLES = ("mentions", "tokens", "phrases", "released")


def cached(name: str, data_key: str, parse: Callable[[], Corpus]) -> Corpus:
    """The corpus for this data and this version of the readers, parsed only if need be."""
    code = [*PACKAGE.glob("readers/*.py"), PACKAGE / "corpus.py", PACKAGE / "chains.py"]
    key = hashlib.sha256(f"{data_key} {fingerprint(code, PACKAGE)}".encode()).hexdigest()
    path = cache_dir() / "corpora" / f"{key[:24]}.zip"
    with suppress(FileNotFoundError, zipfile.BadZipFile):  # not cached yet, or damaged on disk
        return _load(name, path)
    _store(parse(), path)
    return _load(name, path)


def _load(name: str, path: Path) -> Corpus:
    with zipfile.ZipFile(path) as archive:
        present = [table for table in _TABLES if table in archive.namelist()]
        tables = {table: pd.read_parquet(BytesIO(archive.read(table))) for table in present}
        return Corpus(name, **tables, lacks=json.loads(archive.read("lacks")))


def _store(corpus: Corpus, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr("lacks", json.dumps(corpus.lacks))
            for name in _TABLES:
                if (table := getattr(corpus, name)) is not None:
                    archive.writestr(name, table.to_parquet())
        draft.replace(path)
