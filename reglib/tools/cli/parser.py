"""The commands and their options. What a command needs is imported only when it runs."""

from argparse import ArgumentParser
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reglib.corpus import SPLITS
from reglib.features.masking import PLACEHOLDERS
from reglib.readers import CORPORA

_FLAG: Any = {"action": "store_true"}


def parser() -> ArgumentParser:
    """The parsed `run` names a function, as `module.function` of this package."""
    root = ArgumentParser("reglib", description="Referential form selection.")
    root.add_argument("--version", action="version", version=f"reglib {version('reglib')}")
    commands = root.add_subparsers(required=True, metavar="COMMAND")
    reading, corpus, cluster, own, values = (ArgumentParser(add_help=False) for _ in range(5))
    add = reading.add_argument_group("reading your own corpus").add_argument
    add("--features", default="", metavar="A,B", help="columns of a table to use as features")
    add("--columns", default="", metavar="FILE", help="attach your own, by mention or by chain")
    add("--rename", metavar="OLD=NEW", help="read a table's columns by other names")
    add("--skip-malformed", **_FLAG, help="leave out documents that cannot be read")
    add("--forms", metavar="SET", help="three (the default), two, four, fine, own, or A=X,B=Y")
    add("--parser", default="", metavar="NAME", help="a spaCy pipeline, for chains without forms")
    corpus.add_argument("corpus", metavar="CORPUS", help=f"{', '.join(CORPORA)}, or a path")
    corpus.add_argument("--as-published", **_FLAG, help="use the 2023 paper's inputs, which leak")
    cluster.add_argument("--scheduler", metavar="ADDRESS", help="send the fits to a Dask cluster")
    own.add_argument("--extensions", metavar="FILE", help="your own metrics and systems")
    pair: Any = {"nargs": 2, "action": "append", "default": [], "metavar": ("NAME", "VALUE")}
    values.add_argument("-p", "--parameters", **pair, help="set a parameter, as in papermill")
    figure = ArgumentParser(add_help=False)
    figure.add_argument("--plot", type=Path, metavar="FILE", help="save a figure: PDF, SVG or PNG")
    training = (corpus, reading, cluster, own, figure)

    def command(run: str, purpose: str, *shared: ArgumentParser) -> Any:
        sub = commands.add_parser(run.split(".")[1].replace("_", "-"), help=purpose, parents=shared)
        sub.set_defaults(run=run)
        return sub.add_argument

    add = command(
        "book.book", "execute the stale chapters and render the book", cluster, reading, own, values
    )
    add("project", nargs="?", type=Path, metavar="DIR", help="default: this folder")
    add("--corpus", metavar="PATH", help="run the study on this corpus instead")
    add("--out", type=Path, metavar="DIR", help="put the site here, and change no page")
    add("--export", type=Path, metavar="DIR", help="save every table and figure there")
    add("--force", **_FLAG, help="execute every chapter")
    add("--only", action="append", default=[], metavar="CHAPTER", help="execute just this one")
    add("--dry-run", **_FLAG, help="say what is stale and how long it will take, and stop")
    add("--strict", **_FLAG, help="fail if data is missing, or an interpretation is withheld")
    add("--quick", **_FLAG, help="small settings, built in _build/quick")
    add("--no-solutions", **_FLAG, help="leave out the exercises' answers")
    add("--with-text", **_FLAG, help="let the pages quote sentences of your corpus")
    add("--fine-tune", **_FLAG, help="train language models where needed")

    add = command("book.init", "copy the book into a new project")
    add("folder", type=Path, metavar="DIR")
    add("--update", **_FLAG, help="give an existing project this release's chapters")

    add = command("book.new_chapter", "add a notebook, and list it in the contents")
    add("name", metavar="NAME", help="such as my-question")
    add("project", nargs="?", type=Path, default=Path(), metavar="DIR")

    add = command("book.homework", "write a chapter's exercises, to hand out", values)
    add("chapter", metavar="CHAPTER", help="such as first-study")
    add("project", nargs="?", type=Path, metavar="DIR", help="default: this folder, or the book")
    add("--out", required=True, type=Path, metavar="DIR", help="the teacher's copy is DIR-teacher")

    add = command("fetch.fetch", "download and verify the pinned data")
    add("corpora", nargs="*", metavar="CORPUS", help="default: all but WSJ's text (wsj-train)")

    command(
        "report.check", "say what a corpus holds, and what can be run on it", corpus, reading, own
    )
    add = command(
        "tables.mentions", "print mentions and recency metrics as CSV", corpus, reading, own
    )
    add("--all", **_FLAG, help="add the words, the positions and every feature")

    add = command("tables.slots", "print slots and their contexts as CSV", corpus, reading)
    add("--split", default="test", choices=[*SPLITS, "all"], type=str.lower)
    add("--placeholders", choices=PLACEHOLDERS, type=str.lower)
    add("--context", type=int, default=200, metavar="N", help="words on each side")
    add("--out", type=Path, metavar="FILE.csv", help="save in place of printing")

    add = command("examples.examples", "print slots in their context", corpus, reading, own)
    add("--where", metavar="CONDITION", help="such as \"form == 'name' and sentences == 1\"")
    add("--sample", type=int, metavar="N", help="only so many, drawn at random")
    add("--seed", default="0", metavar="N", help="for the sample")
    add(
        "--system",
        default="",
        metavar="NAME",
        help="show its errors; a name, or a file of predictions",
    )
    add("--context", type=int, default=25, metavar="N", help="words on each side")
    add("--out", type=Path, metavar="FILE", help="save in place of printing, as .csv or .html")

    add = command("evaluate.evaluate", "train a system and score it", *training)
    add("--system", metavar="NAME", help="such as osu, or a file of predictions")
    add("--words", **_FLAG, help="score exact words, on webnlg; --system is then ranker by default")
    add("--seed", metavar="N", help="default: 0, or all the runs of a file")
    add("--sample", type=int, metavar="N", help="only so many test slots, the same for all systems")
    add("--shared", **_FLAG, help="score a file on the slots that it has")
    add("--json", **_FLAG, help="print the scores as JSON")
    add("--latex", **_FLAG, help="print the scores as a LaTeX table")
    add("--out", type=Path, metavar="FILE.csv", help="save the predictions")
    add("--errors", type=Path, metavar="FILE", help="save the wrong slots, as .csv or .html")
    add("--retrain", **_FLAG, help="ignore stored and cached runs")
    add("--store", **_FLAG, help="retrain, and keep in data/runs")
    add("--train-corpus", metavar="CORPUS", help="train on this corpus instead")
    add("--fold", type=int, choices=range(1, 6), help="test on one of five folds instead")
    add("--preset", metavar="NAME", help="for language models: laptop (the default), full or paper")
    add(
        "--placeholders", metavar="KIND", help="for language models: neutral (the default) or names"
    )
    add("--model", metavar="NAME", help="a Hugging Face model or folder, or the endpoint's model")
    add("--endpoint", metavar="URL", help="for prompted: such as http://localhost:8080/v1")
    add("--prompt", type=Path, metavar="FILE", help="for prompted: a question of your own")
    add("--epochs", type=int, metavar="N", help="in place of the preset's")

    add = command("filling.predict", "fill the open slots of a text", reading)
    add("text", type=Path, metavar="TEXT", help="in our markup, with slots like [?|chain ? role]")
    add("--train-corpus", required=True, metavar="CORPUS", help="such as gum, or sample offline")
    add("--system", default="xgboost", metavar="NAME", help="default: xgboost")
    add("--seed", default="0", metavar="N")
    add("--words", **_FLAG, help="write the words, and not only the forms; for English")
    add("--out", type=Path, metavar="FILE", help="save the choices, as .csv or .html")

    add = command("compare.compare", "say which system is better", *training)
    add("systems", nargs="+", metavar="SYSTEM", help="a name, or a prediction file")
    add("--shared", **_FLAG, help="use the slots that all the systems have")
    add("--rope", type=float, default=0.01, help="the margin of equivalence")
    add("--seeds", default="1", metavar="N", help="runs of each named system")
    add("--draws", type=int, default=1500, metavar="N", help="in each of 4 chains")
    add("--json", **_FLAG, help="print the result as JSON")
    add("--latex", **_FLAG, help="print the result as LaTeX tables")

    add = command("regress.regress", "estimate how much each factor matters", reading, own, figure)
    add("corpora", nargs="+", metavar="CORPUS", help="corpora or tables of answers")
    add("formula", metavar="FORMULA", help='such as "pronoun ~ distance + role"')
    add("--by", metavar="A,B", help="plot the predicted probability at each value of these")
    add("--ignore-documents", **_FLAG, help="do not add (1 | doc) to the formula")
    add("--draws", type=int, default=1000, metavar="N", help="in each of 4 chains")
    add("--seed", default="0", metavar="N", help="for the sampler")
    add("--json", **_FLAG, help="print the result as JSON")
    add("--latex", **_FLAG, help="print the odds ratios as a LaTeX table")
    return root
