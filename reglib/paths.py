"""Where things are: the files that ship with the package, and the user's cache."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent


def bundled(*parts: str) -> Path:
    """Locate the shipped notebooks, pages and data, in a wheel or a checkout. Read only."""
    installed = PACKAGE / "_bundled"
    return (installed if installed.is_dir() else PACKAGE.parent).joinpath(*parts)


def cache_dir() -> Path:
    """The folder for downloads and parsed corpora."""
    chosen = os.environ.get("REGLIB_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("reglib")


def visible_files(root: Path) -> list[Path]:
    """Every file under `root`, in a fixed order, without hidden files and hidden folders."""
    found = (path for path in root.rglob("*") if path.is_file())
    return sorted(
        (p for p in found if not any(part.startswith(".") for part in p.relative_to(root).parts)),
        key=Path.as_posix,
    )


def fingerprint(files: Iterable[Path], root: Path) -> str:
    """A digest of the names and contents of `files`, the same wherever `root` lies."""
    digest = hashlib.sha256()
    for path in sorted(files, key=Path.as_posix):
        digest.update(os.fsencode(path.relative_to(root).as_posix()) + b"\0")
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
