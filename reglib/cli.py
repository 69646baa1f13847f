"""The `reglib` command."""

import argparse
import json
import os
import shlex
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from reglib.corpus import PREDICTION_COLUMNS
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

    evaluate = commands.add_parser("evaluate", help="train a system and score it on the test split")
    evaluate.add_argument("corpus", metavar="CORPUS", help=f"{', '.join(CORPORA)}, or a path")
    evaluate.add_argument("--system", required=True, metavar="NAME", help="such as osu or xgboost")
    evaluate.add_argument("--seed", default="0", metavar="N")
    evaluate.add_argument("--json", action="store_true", help="print the scores as JSON")
    evaluate.add_argument("--out", type=Path, metavar="FILE.csv", help="save the predictions")
    evaluate.add_argument("--retrain", action="store_true", help="ignore stored and cached runs")
    evaluate.add_argument("--store", action="store_true", help="retrain, and keep in data/runs")
    evaluate.add_argument("--fold", choices=list("12345"), help="test on one of five folds instead")
    tuning = evaluate.add_argument_group("language models")
    tuning.add_argument("--preset", metavar="NAME", help="laptop (the default), full or paper")
    tuning.add_argument("--placeholders", metavar="KIND", help="names or neutral")
    tuning.add_argument("--model", metavar="NAME", help="another Hugging Face encoder, or a folder")
    tuning.add_argument("--epochs", type=int, metavar="N", help="in place of the preset's")
    evaluate.set_defaults(run=_evaluate)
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
    sys.stdout.buffer.write(_csv(table))
    sys.stdout.flush()


def _evaluate(arguments: argparse.Namespace) -> None:
    from reglib.book.parameters import convert
    from reglib.display import with_interval
    from reglib.experiment import predict, store, system_name
    from reglib.language_models import FineTuning
    from reglib.scores import OVERALL, score, with_gold
    from reglib.splits import fold_corpora

    system, seed = system_name(arguments.system), convert("seed", arguments.seed, 0)
    if arguments.out and not arguments.out.parent.is_dir():
        raise ReglibError(f"there is no folder {arguments.out.parent} to save the predictions in")
    corpus = load_corpus(arguments.corpus)
    options = {
        n: v
        for n in ("fold", "preset", "placeholders", "model", "epochs")
        if (v := getattr(arguments, n)) is not None
    }
    tuning = FineTuning(**{n: v for n, v in options.items() if n != "fold"})
    if arguments.fold:
        corpus = fold_corpora(corpus)[int(arguments.fold) - 1]
    if arguments.store:
        typed = ["reglib", "evaluate", arguments.corpus, "--system", system, "--seed", str(seed)]
        typed += [part for name, value in options.items() for part in (f"--{name}", str(value))]
        path = store(corpus, system, seed, shlex.join([*typed, "--store"]), tuning)
        print(f"Stored {path}", file=sys.stderr)
    predictions = predict(
        [corpus], [system], seed, arguments.retrain and not arguments.store, tuning=tuning
    )
    if arguments.out:
        arguments.out.write_bytes(_csv(predictions[list(PREDICTION_COLUMNS)]))

    scores = score(with_gold(predictions, corpus)).loc[list(OVERALL)]
    source, count = predictions.source.iloc[0], len(predictions)
    if arguments.json:
        about = {"corpus": corpus.name, "system": system, "seed": seed, "source": source}
        print(json.dumps({**about, **scores.value, "n": count}))
        return
    label = f"{system} (scikit-learn's stand-in for C5.0)" if system == "udel" else system
    print(f"{label} on {corpus.name}: {count:,} test mentions, {source} predictions")
    for measure, row in scores.iterrows():
        print(f"  {measure:12} {with_interval(row, '.2f')}")


def _csv(table: pd.DataFrame) -> bytes:
    # A spreadsheet would run an id such as =1+1 as a formula; an apostrophe keeps it text.
    ids = table.filter(["doc", "mention", "chain"]).replace(r"^([=+\-@])", r"'\1", regex=True)
    return table.assign(**ids).to_csv(index=False, lineterminator="\n").encode()
