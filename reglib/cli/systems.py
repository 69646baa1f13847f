"""Commands that score and compare systems."""

import json
import shlex
import sys
import warnings
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from reglib.bayes import SamplingWarning, compare
from reglib.bayes.comparison import Posterior
from reglib.cli.options import add_corpus, add_scheduler, corpus_of, scheduler_of
from reglib.corpus import PREDICTION_COLUMNS, Corpus
from reglib.errors import ReglibError
from reglib.readers import load_corpus
from reglib.readers.spreadsheet import save_csv

_TUNING = ("preset", "placeholders", "model", "epochs")


def add_commands(commands: Any) -> None:
    evaluate = commands.add_parser("evaluate", help="train a system and score it on the test split")
    add_corpus(evaluate)
    evaluate.add_argument("--system", required=True, metavar="NAME", help="such as osu or roberta")
    evaluate.add_argument("--seed", default="0", metavar="N")
    evaluate.add_argument("--json", action="store_true", help="print the scores as JSON")
    evaluate.add_argument("--out", type=Path, metavar="FILE.csv", help="save the predictions")
    evaluate.add_argument("--retrain", action="store_true", help="ignore stored and cached runs")
    evaluate.add_argument("--store", action="store_true", help="retrain, and keep in data/runs")
    evaluate.add_argument("--train-corpus", metavar="CORPUS", help="train on this corpus instead")
    evaluate.add_argument("--fold", choices=list("12345"), help="test on one of five folds instead")
    add_scheduler(evaluate)
    tuning = evaluate.add_argument_group("language models")
    tuning.add_argument("--preset", metavar="NAME", help="laptop (the default), full or paper")
    tuning.add_argument("--placeholders", metavar="KIND", help="names or neutral")
    tuning.add_argument("--model", metavar="NAME", help="another Hugging Face encoder, or a folder")
    tuning.add_argument("--epochs", type=int, metavar="N", help="in place of the preset's")
    evaluate.set_defaults(run=_evaluate)

    versus = commands.add_parser("compare", help="which system is better, and how surely")
    add_corpus(versus)
    versus.add_argument("systems", nargs="+", metavar="SYSTEM", help="a name, or a prediction file")
    versus.add_argument("--rope", type=float, default=0.01, help="the margin of equivalence")
    versus.add_argument("--seeds", default="1", metavar="N", help="runs of each named system")
    versus.add_argument("--draws", type=int, default=1500, metavar="N", help="in each of 4 chains")
    versus.add_argument("--json", action="store_true", help="print the result as JSON")
    add_scheduler(versus)
    versus.set_defaults(run=_compare)


def _evaluate(arguments: Namespace) -> None:
    from reglib.book.parameters import convert
    from reglib.display import with_interval
    from reglib.experiment import caveat, system_name
    from reglib.scores import OVERALL, score, with_gold
    from reglib.splits import fold_corpora, unused_split

    system, seed = system_name(arguments.system), convert("seed", arguments.seed, 0)
    if arguments.out and not arguments.out.parent.is_dir():
        raise ReglibError(f"there is no folder {arguments.out.parent} to save the predictions in")
    corpus = corpus_of(arguments)
    if arguments.fold:
        corpus = fold_corpora(corpus)[int(arguments.fold) - 1]
    with scheduler_of(arguments):
        predictions = _predictions(arguments, corpus, system, seed)
    if arguments.out:
        save_csv(predictions[list(PREDICTION_COLUMNS)], arguments.out)

    marked = with_gold(predictions, corpus)
    scores, documents = score(marked).loc[list(OVERALL)], marked.doc.nunique()
    remarks = [] if arguments.train_corpus else [unused_split(corpus)]
    if documents < 10 and not arguments.json:
        remarks.append(
            f"the intervals resample only {documents} test documents, and may be far too narrow"
        )
    if arguments.features and system not in ("xgboost", "best"):
        remarks.append(f"only xgboost and best use your features, and {system} does not")
    for remark in filter(None, remarks):
        print(f"Note: {remark}.", file=sys.stderr)
    source, count, note = predictions.source.iloc[0], len(predictions), caveat(corpus, system)
    if arguments.json:
        about = {"corpus": corpus.name, "system": system, "seed": seed, "source": source}
        more = {"train_corpus": arguments.train_corpus, "caveat": note}
        print(
            json.dumps({**about, **scores.value, "n": count} | {k: v for k, v in more.items() if v})
        )
        return
    label = f"{system} (scikit-learn's stand-in for C5.0)" if system == "udel" else system
    label += f", trained on {arguments.train_corpus}," if arguments.train_corpus else ""
    print(f"{label} on {corpus.name}: {count:,} test mentions, {source} predictions")
    for measure, row in scores.iterrows():
        print(f"  {measure:12} {with_interval(row, '.2f')}")
    if note:
        print(f"Note: {note}.")


def _predictions(arguments: Namespace, corpus: Corpus, system: str, seed: int) -> pd.DataFrame:
    from reglib.experiment import COMBINATIONS, predict, predict_across, store
    from reglib.language_models import MODELS, FineTuning
    from reglib.transfer import shared_documents

    chosen = {name: value for name in _TUNING if (value := getattr(arguments, name)) is not None}
    if chosen and system not in (*MODELS, *COMBINATIONS):
        raise ReglibError(f"--{next(iter(chosen))} is for language models, and {system} is none")
    if arguments.train_corpus is not None:
        if arguments.store:
            raise ReglibError("a run with --train-corpus cannot be stored")
        source = load_corpus(arguments.train_corpus, arguments.features, arguments.skip_malformed)
        if shared := shared_documents(source, corpus):
            print(
                f"Note: {len(shared)} training documents are tested, and left out.", file=sys.stderr
            )
        return predict_across(source, corpus, system, seed, arguments.retrain)
    tuning = FineTuning(**chosen)
    if arguments.store:
        options = {"system": system, "seed": seed, "fold": arguments.fold, **chosen}
        typed = [f for k, v in options.items() if v is not None for f in (f"--{k}", str(v))]
        command = shlex.join(["reglib", "evaluate", arguments.corpus, *typed, "--store"])
        print(f"Stored {store(corpus, system, seed, command, tuning)}", file=sys.stderr)
    retrain = arguments.retrain and not arguments.store
    return predict([corpus], [system], seed, retrain, tuning=tuning)


def _compare(arguments: Namespace) -> None:
    from reglib.book.parameters import convert

    corpus, seeds = corpus_of(arguments), convert("seeds", arguments.seeds, 1)
    with (
        scheduler_of(arguments),
        warnings.catch_warnings(action="ignore", category=SamplingWarning),
    ):
        found = compare(corpus, arguments.systems, arguments.rope, seeds, draws=arguments.draws)
    count = int(found.outcomes.sizes.sum())
    if arguments.json:
        checks = pd.Series(asdict(found.diagnostics), dtype=object).to_json()
        result = {
            "corpus": corpus.name,
            "n": count,
            "rope": arguments.rope,
            **_plain(found.accuracy),
        }
        result |= {"macro_f1": _plain(found.macro_f1), "notes": found.notes}
        result["diagnostics"] = json.loads(checks) | {"problems": found.diagnostics.problems}
        print(json.dumps(result))
    else:
        print(f"{corpus.name}: {count:,} test mentions in {len(found.outcomes.sizes):,} documents")
        _show("Accuracy", found.accuracy)
        _show("Macro-F1", found.macro_f1)
        print("", *found.notes, *[found.diagnostics] * (not found.diagnostics.problems), sep="\n")
    if found.diagnostics.problems:
        print(f"{found.diagnostics} Try more --draws.", file=sys.stderr)


def _plain(posterior: Posterior) -> dict[str, Any]:
    systems = posterior.systems.rename_axis("system").reset_index()
    return {"pairs": posterior.pairs.to_dict("records"), "systems": systems.to_dict("records")}


def _show(measure: str, posterior: Posterior) -> None:
    from reglib.display import with_interval

    print(f"\n{measure} (%), with 95% intervals")
    width = max(map(len, posterior.draws))
    for system, row in posterior.systems.iterrows():
        print(f"  {system:{width}}  {with_interval(row):22} ranks first {row.p_first:.3f}")
    for _, row in posterior.pairs.rename(columns={"difference": "value"}).iterrows():
        print(
            f"  {row.a} minus {row.b}: {with_interval(row, '+.1f')}\n    better {row.p_better:.3f}, "
            f"within {100 * posterior.rope:g} {row.p_equivalent:.3f}, worse {row.p_worse:.3f}"
        )
