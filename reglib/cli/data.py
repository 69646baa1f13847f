"""Commands that fetch, check and export corpora."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from reglib.cli.options import add_corpus, corpus_of
from reglib.corpus import SPLITS
from reglib.errors import ReglibError
from reglib.masking import PLACEHOLDERS, slot_contexts
from reglib.readers import CORPORA, load_corpus, sources_of
from reglib.readers.spreadsheet import as_csv, save_csv
from reglib.recency import METRICS, recency_table
from reglib.sources import sources

_IDENTITY = ["doc", "mention", "chain", "form", "role", "split", "eligible"]


def add_commands(commands: Any) -> None:
    fetch = commands.add_parser("fetch", help="download and verify the pinned data")
    fetch.add_argument(
        "corpora", nargs="*", metavar="CORPUS", help="default: all but WSJ's text (wsj-train)"
    )
    fetch.set_defaults(run=_fetch)

    check = commands.add_parser("check", help="say what a corpus holds, and what can be run on it")
    add_corpus(check)
    check.set_defaults(run=_check)

    mentions = commands.add_parser("mentions", help="print mentions and recency metrics as CSV")
    add_corpus(mentions)
    mentions.set_defaults(run=_mentions)

    slots = commands.add_parser("slots", help="print slots and contexts, without answers, as CSV")
    add_corpus(slots)
    slots.add_argument("--split", default="test", choices=[*SPLITS, "all"], type=str.lower)
    slots.add_argument("--placeholders", choices=PLACEHOLDERS, type=str.lower)
    slots.add_argument("--context", type=int, default=200, metavar="N", help="words on each side")
    slots.add_argument("--out", type=Path, metavar="FILE.csv", help="save in place of printing")
    slots.set_defaults(run=_slots)


def _fetch(arguments: Namespace) -> None:
    on_request = {name: source for name, source in sources().items() if source.on_request}
    wanted = {} if arguments.corpora else {n: s for n, s in sources().items() if not s.on_request}
    for name in map(str.lower, arguments.corpora):
        if name not in (accepted := [*CORPORA, *on_request]):
            raise ReglibError(f"unknown corpus {name!r}. Accepted: {', '.join(accepted)}")
        found = [on_request[name]] if name in on_request else sources_of(name)
        wanted |= {source.name: source for source in found}
    for name, source in wanted.items():
        print(f"{name}: verified in {source.fetch()}")


def _check(arguments: Namespace) -> None:
    from reglib.report import report

    # Read past the first fault, so that one check names them all.
    corpus = load_corpus(arguments.corpus, arguments.features, skip_malformed=True)
    _print(report(corpus, arguments.corpus).encode())
    if corpus.skipped and not arguments.skip_malformed:
        raise ReglibError(
            f"{corpus.skipped[0].rstrip('.')}. Mend what is malformed, or add --skip-malformed"
        )


def _mentions(arguments: Namespace) -> None:
    corpus = corpus_of(arguments)
    table = recency_table(corpus).reindex(columns=[*_IDENTITY, *METRICS])
    if corpus.extra is not None:
        table = table.join(corpus.extra.rename(columns=lambda c: f"own_{c}" if c in table else c))
    _print(as_csv(table))


def _slots(arguments: Namespace) -> None:
    table = slot_contexts(
        corpus_of(arguments), arguments.split, arguments.placeholders, arguments.context
    )
    if arguments.out:
        save_csv(table, arguments.out)
    else:
        _print(as_csv(table))


def _print(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.flush()
