"""From a command's arguments to its corpus and its extensions."""

import sys
from argparse import Namespace
from pathlib import Path

import pandas as pd

from reglib.book.settings import configured_extensions
from reglib.corpus import Corpus
from reglib.errors import ReglibError
from reglib.experiment.catalogue import GENERATIVE, spelling
from reglib.experiment.extensions import load_extensions
from reglib.readers import files_of, sources_of
from reglib.readers.audit import audited, experiment
from reglib.splits import unused_split


def extend(arguments: Namespace) -> None:
    """Run the file of extensions that the command names, or else the one that the project names."""
    if not arguments.extensions and (file := configured_extensions()):
        print(f"Note: using the extensions in {file}, as _config.yml says.", file=sys.stderr)
    load_extensions(arguments.extensions or configured_extensions())


def corpus_of(arguments: Namespace, given: str | None = None) -> Corpus:
    """Load the command's corpus, or the one `given`, and say what was skipped or looks wrong."""
    _check_format(arguments)
    about = "" if given is None else f"{given}: "
    # Beside a corpus to test on, the one to train on keeps the names of its columns.
    rename = None if given and "corpus" in arguments else arguments.rename
    given = arguments.corpus if given is None else given
    reading = (arguments.features, arguments.skip_malformed, arguments.forms, arguments.columns)
    corpus, remarks = audited(given, *reading, arguments.parser, rename)
    for fault in corpus.skipped:
        print(f"Skipped: {fault}", file=sys.stderr)
    whole = not about and set(corpus.mentions.get("split", ())) == {"test"}
    untrained = spelling(getattr(arguments, "system", "")) in map(spelling, GENERATIVE)
    elsewhere = untrained or getattr(arguments, "train_corpus", None)
    if getattr(arguments, "fold", None) or (whole and elsewhere):
        remarks = [remark for remark in remarks if remark != unused_split(corpus)]  # none is drawn
    for remark in remarks:
        print(f"Note: {about}{remark}.", file=sys.stderr)
    return corpus


def experiment_of(arguments: Namespace, given: str) -> tuple[pd.DataFrame, list[str]] | None:
    """The answers and the notes, if what is `given` is an experiment's table."""
    _check_format(arguments)
    found = experiment(given, arguments.forms, arguments.rename)
    if found and arguments.columns:
        raise ReglibError(f"{given} has no mentions to attach columns to; add them to the table")
    return found


def _check_format(arguments: Namespace) -> None:
    if getattr(arguments, "json", False) and arguments.latex:
        raise ReglibError("choose one of --json and --latex")


def inputs_of(arguments: Namespace) -> list[Path]:
    """The files of the command's corpora, and those that its options name."""
    files = [getattr(arguments, name, None) for name in ("columns", "extensions", "prompt", "text")]
    for given in (getattr(arguments, name, None) for name in ("corpus", "train_corpus")):
        if given is not None:
            pinned = [source.folder / path for source in sources_of(given) for path in source.files]
            files += pinned or files_of(given).chosen
    return [Path(file) for file in files if file]
