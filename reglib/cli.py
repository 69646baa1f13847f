"""The `reglib` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from reglib.errors import ReglibError
from reglib.readers import CORPORA, load_corpus, sources_of
from reglib.recency import METRICS, recency_table
from reglib.sources import sources

_IDENTITY = ["doc", "mention", "chain", "form", "role", "split", "eligible"]


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        arguments.run(arguments)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ReglibError, OSError) as error:
        print(f"reglib: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("reglib", description="Referential form selection.")
    parser.add_argument("--version", action="version", version=f"reglib {version('reglib')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    book = commands.add_parser("book", help="execute the stale chapters and render the book")
    book.add_argument("project", nargs="?", type=Path, default=Path(), metavar="DIR")
    book.add_argument("--force", action="store_true", help="execute every chapter")
    book.add_argument("--strict", action="store_true", help="fail if a chapter's data is missing")
    book.add_argument("--quick", action="store_true", help="small settings, built in _build/quick")
    book.set_defaults(run=_book)

    init = commands.add_parser("init", help="copy the book into a new project folder")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.set_defaults(run=_init)

    fetch = commands.add_parser("fetch", help="download and verify the pinned data")
    fetch.add_argument("corpora", nargs="*", metavar="CORPUS", help="default: everything")
    fetch.set_defaults(run=_fetch)

    mentions = commands.add_parser("mentions", help="print mentions and recency metrics as CSV")
    mentions.add_argument("corpus", metavar="CORPUS", help=f"{', '.join(CORPORA)}, or a path")
    mentions.set_defaults(run=_mentions)
    return parser


def _book(arguments: argparse.Namespace) -> None:
    from reglib.book.build import build
    from reglib.book.project import Project

    page = build(Project(arguments.project, arguments.quick), arguments.force, arguments.strict)
    print(f"The book is at {page}")


def _init(arguments: argparse.Namespace) -> None:
    from reglib.book.project import init

    init(arguments.folder)
    print(f"Made {arguments.folder}. Run `reglib book` there to build it.")


def _fetch(arguments: argparse.Namespace) -> None:
    if unknown := [name for name in arguments.corpora if name.lower() not in CORPORA]:
        raise ReglibError(f"unknown corpus {unknown[0]!r}. Accepted: {', '.join(CORPORA)}")
    wanted = {source.name: source for name in arguments.corpora for source in sources_of(name)}
    for name, source in (wanted if arguments.corpora else sources()).items():
        print(f"{name}: verified in {source.fetch()}")


def _mentions(arguments: argparse.Namespace) -> None:
    table = recency_table(load_corpus(arguments.corpus)).reindex(columns=[*_IDENTITY, *METRICS])
    for column in ("doc", "mention", "chain"):
        # A spreadsheet would run an id such as =1+1 as a formula; the apostrophe keeps it text.
        table[column] = table[column].str.replace(r"^([=+\-@])", r"'\1", regex=True)
    sys.stdout.buffer.write(table.to_csv(index=False, lineterminator="\n").encode())
    sys.stdout.flush()
