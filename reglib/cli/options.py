"""Options that several commands share."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from reglib.corpus import Corpus
from reglib.readers import CORPORA, load_corpus


def add_corpus(command: ArgumentParser) -> None:
    command.add_argument("corpus", metavar="CORPUS", help=f"{', '.join(CORPORA)}, or a path")
    add_reading(command)


def add_reading(command: ArgumentParser) -> None:
    group = command.add_argument_group("reading your own corpus")
    group.add_argument(
        "--features",
        default="",
        metavar="A,B",
        help="columns of a mention table to use as features",
    )
    group.add_argument(
        "--skip-malformed", action="store_true", help="leave out documents that cannot be read"
    )


def add_scheduler(command: ArgumentParser) -> None:
    command.add_argument("--scheduler", metavar="ADDRESS", help="send the fits to a Dask cluster")


def corpus_of(arguments: Namespace) -> Corpus:
    """Load the corpus, and say what was skipped."""
    corpus = load_corpus(arguments.corpus, arguments.features, arguments.skip_malformed)
    for fault in corpus.skipped:
        print(f"Skipped: {fault}", file=sys.stderr)
    return corpus


@contextmanager
def scheduler_of(arguments: Namespace) -> Iterator[None]:
    """Name the scheduler for this process and its kernels, once it has answered."""
    from reglib.parallel import SCHEDULER_VARIABLE, cluster

    before = os.environ.get(SCHEDULER_VARIABLE, "")
    os.environ[SCHEDULER_VARIABLE] = arguments.scheduler or before
    try:
        if arguments.scheduler:
            with cluster():
                pass
        yield
    finally:
        os.environ[SCHEDULER_VARIABLE] = before
