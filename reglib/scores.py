"""Accuracy, precision, recall and F1, with intervals from resampling documents."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reglib.corpus import FORMS, Corpus
from reglib.errors import ReglibError
from reglib.evaluation import resampling_weights, summarise
from reglib.systems.base import form_codes

Codes = NDArray[np.intp]

OVERALL = ("accuracy", "macro_f1", "weighted_f1")


def with_gold(predictions: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """Add each mention's `doc` and, unless the table has one already, its `gold` form."""
    mentions = corpus.mentions.set_index("mention")
    if len(unknown := predictions.mention[~predictions.mention.isin(mentions.index)]):
        raise ReglibError(f"{corpus.name} has no mention {unknown.iloc[0]!r}")
    found = predictions.assign(doc=predictions.mention.map(mentions.doc))
    return found if "gold" in found else found.assign(gold=found.mention.map(mentions.form))


def score(marked: pd.DataFrame, minus: pd.DataFrame | None = None) -> pd.DataFrame:
    """Score one system's rows of `with_gold`: `value`, `low` and `high` (95%) for each measure.

    The measures are `accuracy`, `macro_f1`, `weighted_f1`, and `precision_pronoun` and so on for
    each form. A form that is never predicted has a precision of 0, and one that neither occurs nor
    is predicted stays out of the macro average. With `minus`, another system's rows for the same
    mentions, the result is the paired difference.
    """
    draws = resampled_scores(marked)
    if minus is not None:
        if sorted(marked.mention) != sorted(minus.mention):
            raise ReglibError("a paired difference needs predictions for the same mentions")
        draws -= resampled_scores(minus)
    return summarise(draws, marked.doc.nunique()).rename_axis("measure")


def resampled_scores(marked: pd.DataFrame) -> pd.DataFrame:
    """Each measure on the documents as they are (row 0), and on each resample."""
    if marked.empty:
        raise ReglibError("there are no predictions to score")
    document, names = pd.factorize(marked.doc, sort=True)
    counts = confusions(document, form_codes(marked.gold), form_codes(marked.predicted))
    return measures(resampling_weights(len(names)), counts)


def confusions(document: Codes, gold: Codes, predicted: Codes) -> NDArray[np.float64]:
    """Counts by document, gold form and predicted form."""
    counts = np.zeros((document.max() + 1, len(FORMS), len(FORMS)))
    np.add.at(counts, (document, gold, predicted), 1)
    return counts


def measures(weights: NDArray[np.float64], counts: NDArray[np.float64]) -> pd.DataFrame:
    """Every measure, for each row of weights on the documents of `confusions`."""
    confusion = np.tensordot(weights, counts, axes=1)
    hits, gold, predicted = confusion.diagonal(axis1=1, axis2=2), confusion.sum(2), confusion.sum(1)
    per_form = {
        "precision": hits / predicted.clip(1e-12),
        "recall": hits / gold.clip(1e-12),
        "f1": 2 * hits / (gold + predicted).clip(1e-12),
    }
    return pd.DataFrame(
        {
            "accuracy": hits.sum(1) / gold.sum(1),
            "macro_f1": per_form["f1"].sum(1) / (gold + predicted > 0).sum(1),
            "weighted_f1": (per_form["f1"] * gold).sum(1) / gold.sum(1),
            **{
                f"{measure}_{form}": values[:, column]
                for column, form in enumerate(FORMS)
                for measure, values in per_form.items()
            },
        }
    )
