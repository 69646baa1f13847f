"""`reglib predict`: fill the open slots of a text."""

from argparse import Namespace
from html import escape

from reglib.book.parameters import convert
from reglib.corpus import Corpus
from reglib.display.documents import marked, page
from reglib.display.spreadsheets import write_csv
from reglib.errors import ReglibError
from reglib.experiment.catalogue import system_name
from reglib.readers import CORPORA, corpus_name
from reglib.tools.cli.arguments import corpus_of, inputs_of
from reglib.tools.cli.outputs import check_output, is_page
from reglib.writing.filling import Filled, fill, realise


def predict(arguments: Namespace) -> None:
    if arguments.features:
        raise ReglibError("a text cannot give the columns of a table, so --features cannot be used")
    check_output(arguments.out, "choices", inputs_of(arguments))
    verb, seed = realise if arguments.words else fill, convert("seed", arguments.seed, 0)
    corpus = _training_corpus(arguments)
    filled = verb(arguments.text, corpus, arguments.system, seed, why=bool(arguments.out))
    print(filled, flush=True)
    if arguments.out and is_page(arguments.out):
        arguments.out.write_text(_page(filled, arguments), encoding="utf-8")
    elif arguments.out:
        write_csv(filled.slots.drop(columns="chain"), arguments.out)


def _training_corpus(arguments: Namespace) -> Corpus | str:
    """A named corpus without options is passed by its name, since a cached fit needs no more."""
    options = (arguments.skip_malformed, arguments.forms, arguments.columns, arguments.parser)
    if arguments.train_corpus in CORPORA and not (any(options) or arguments.rename):
        return arguments.train_corpus
    return corpus_of(arguments, arguments.train_corpus)


def _page(filled: Filled, arguments: Namespace) -> str:
    rows = filled.slots.set_index("mention")
    labels = rows.words if arguments.words else rows.chain + ": " + rows.predicted
    shown = {
        slot: marked(labels[slot], form, filled.forms) for slot, form in rows.predicted.items()
    }
    system, corpus = system_name(arguments.system), corpus_name(arguments.train_corpus)
    title = f"{arguments.text.name}, filled by {system} as trained on {corpus}"
    return page(title, filled.slots, filled.paragraphs(shown, escape))
