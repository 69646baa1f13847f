"""From a name or a path to a `Corpus`."""

import os
from collections.abc import Callable
from pathlib import Path

from reglib.corpus import Corpus
from reglib.errors import ReglibError
from reglib.paths import bundled, fingerprint, visible_files
from reglib.readers.cache import cached
from reglib.readers.corefud import read_corefud
from reglib.readers.documents import join
from reglib.readers.gum import read_gum
from reglib.readers.markup import read_markup
from reglib.readers.release import RELEASED, AuthorsRelease
from reglib.readers.wikipedia import read_msr, read_neg
from reglib.readers.windows import ReleasedWindows
from reglib.readers.wsj import read_all_mentions, read_wsj
from reglib.sources import Source, sources

# Each real corpus: its reader, and the pinned sources that the reader takes.
_PINNED: dict[str, tuple[Callable[..., Corpus], tuple[str, ...]]] = {
    "msr": (read_msr, ("msr-tables", "msr-xml")),
    "neg": (read_neg, ("neg-tables",)),
    "wsj": (read_wsj, ("wsj-tables", "wsj-mentions")),
    "wsj-2020": (read_all_mentions, ("wsj-mentions",)),
    "gum": (read_gum, ("gum",)),
}
# A folder is read in the first of these formats that it holds, so a treebank may have a README.txt.
_FORMATS = {".conllu": read_corefud, ".txt": read_markup}

CORPORA = (*_PINNED, "sample")


def load_corpus(name_or_path: str | os.PathLike[str]) -> Corpus:
    """Load `msr`, `neg`, `wsj`, `wsj-2020`, `gum`, `sample`, or a file or folder.

    Files are CorefUD (`.conllu`) or the sample's inline markup (`.txt`). A string that is one of
    the names means that corpus; write `./gum` for a folder so called.
    """
    name = corpus_name(name_or_path)
    if _known(name_or_path) in _PINNED:
        read, pinned = _PINNED[name][0], [sources()[source] for source in _PINNED[name][1]]
        corpus = cached(name, data_key(name), lambda: read(*pinned))
        if name in RELEASED:
            corpus.release = AuthorsRelease(name, pinned[0])
            text, training = sources()[f"{name}-windows"], sources().get(f"{name}-train")
            corpus.windows = ReleasedWindows(name, text, training)
        return corpus
    files = _files(name_or_path)
    documents = (text for file in files for text in _FORMATS[file.suffix.lower()](file))
    return cached(name, data_key(name_or_path), lambda: join(name, documents))


def corpus_name(name_or_path: str | os.PathLike[str]) -> str:
    """What the corpus is called in tables. Refuses what is neither a name nor readable."""
    if name := _known(name_or_path):
        return name
    _files(name_or_path)
    name = Path(name_or_path).expanduser().resolve().name
    return f"./{name}" if name in CORPORA else name  # never mistaken for the published corpus


def sources_of(name_or_path: str | os.PathLike[str]) -> list[Source]:
    """The pinned sources behind a corpus: none for the sample or a user's files."""
    name = _known(name_or_path)
    names = (*_PINNED[name][1], f"{name}-windows") if name in _PINNED else ()
    return [source for source in map(sources().get, names) if source and not source.on_request]


def data_key(name_or_path: str | os.PathLike[str]) -> str:
    """A digest of the data behind a corpus, found without downloading it."""
    if pinned := sources_of(name_or_path):
        return " ".join(source.pin for source in pinned)
    files = [file.absolute() for file in _files(name_or_path)]
    return fingerprint(files, Path(os.path.commonpath([file.parent for file in files])))


def _known(name_or_path: str | os.PathLike[str]) -> str | None:
    name = name_or_path.strip().lower() if isinstance(name_or_path, str) else None
    return name if name in CORPORA else None


def _files(name_or_path: str | os.PathLike[str]) -> list[Path]:
    is_sample = _known(name_or_path) == "sample"
    path = bundled("data", "sample") if is_sample else Path(name_or_path).expanduser()
    if not str(name_or_path).strip() or not path.exists():
        raise ReglibError(
            f"{str(name_or_path)!r} is neither a corpus nor a file or folder. "
            f"Accepted: {', '.join(CORPORA)}, or a path"
        )
    found = visible_files(path) if path.is_dir() else [path]
    for suffix in _FORMATS:
        if files := [file for file in found if file.suffix.lower() == suffix]:
            return files
    raise ReglibError(
        f"{path}: no file that can be read as a corpus. "
        "Accepted: CorefUD (.conllu) and inline markup (.txt)"
    )
