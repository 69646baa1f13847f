"""Predict held-out slots, and score the predictions with intervals from resampling documents."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reglib.corpus import FORMS, OWN_EXPRESSION
from reglib.errors import ReglibError
from reglib.parallel import on_cluster, run_all
from reglib.splits import Split
from reglib.systems import System

RESAMPLES = 2000


def sweep(
    system: System,
    slots: pd.DataFrame,
    models: Mapping[str, Sequence[str]],
    splits: Sequence[Split],
) -> pd.DataFrame:
    """Train each named list of features on each split, and predict that split's test rows.

    Returns predictions: `system` (the model's name), `seed`, `mention`, `predicted`, and
    `p_pronoun`, `p_name` and `p_description`.
    """
    features = list(dict.fromkeys(name for model in models.values() for name in model))
    for name in features:
        if name in OWN_EXPRESSION:
            raise ReglibError(f"{name!r} describes the expression to predict; it is no feature")
        if name not in slots:
            raise ReglibError(f"there is no feature {name!r}; these slots have {', '.join(slots)}")
    # On one machine a single call is quicker, since the MLP trains all its splits as one model.
    batches = [[split] for split in splits] if on_cluster() else [splits]
    jobs = [(slots[features], slots.form, list(models.values()), batch) for batch in batches]
    results = [result for batch in run_all(system.fit_predict_all, jobs) for result in batch]
    parts = [
        pd.DataFrame(
            {
                "system": pd.Categorical.from_codes(np.full(len(shares), number), list(models)),
                "seed": split.seed,
                "mention": split.test,
                "predicted": pd.Categorical.from_codes(shares.argmax(axis=1), FORMS),
                **{f"p_{form}": shares[:, column] for column, form in enumerate(FORMS)},
            }
        )
        for split, result in zip(splits, results, strict=True)
        for number, shares in enumerate(result)
    ]
    predictions = pd.concat(parts, ignore_index=True)
    return predictions.assign(mention=pd.Categorical.from_codes(predictions.mention, slots.mention))


def tally(predictions: pd.DataFrame, slots: pd.DataFrame) -> pd.DataFrame:
    """How many predictions are `correct` and `wrong`, by `system`, `seed` and `doc`."""
    row = pd.Index(slots.mention).get_indexer(predictions.mention)
    if (row < 0).any():
        raise ReglibError(f"{predictions.mention[row < 0].iloc[0]!r} is not among the slots")
    predicted, gold = (pd.Index(FORMS).get_indexer(f) for f in (predictions.predicted, slots.form))
    marked = predictions[["system", "seed"]].assign(
        doc=pd.Categorical(slots.doc)[row],
        correct=predicted == gold[row],
        wrong=predicted != gold[row],
    )
    return marked.groupby(["system", "seed", "doc"], sort=False).sum().reset_index()


def accuracy(tallies: pd.DataFrame, minus: str | None = None) -> pd.DataFrame:
    """Each system's accuracy over all seeds, as `value`, with a 95% interval, `low` to `high`.

    With `minus`, the paired difference from that system. Seeds reuse the same documents, so a
    document is resampled together with all its predictions.
    """
    totals = tallies.groupby(["doc", "system"], sort=False)[["correct", "wrong"]].sum()
    totals = totals.unstack("system", fill_value=0)
    return _resample(totals.correct, totals.correct + totals.wrong, minus)


def share(flags: pd.Series, documents: pd.Series) -> pd.Series:
    """The share of true `flags`, or the mean of numbers: `value`, `low` and `high`."""
    by_document = flags.astype(float).rename("share").to_frame().groupby(documents)
    return _resample(by_document.sum(), by_document.count()).iloc[0]


@lru_cache(maxsize=4)
def resampling_weights(documents: int) -> NDArray[np.float64]:
    """How often each document counts: once in row 0, and as drawn in each row after it."""
    draws = np.random.default_rng(0).multinomial(documents, [1 / documents] * documents, RESAMPLES)
    return np.vstack([np.ones(documents), draws])


def summarise(draws: pd.DataFrame, documents: int) -> pd.DataFrame:
    """Row 0 of each column as `value`, and a 95% interval, unless there is only one document."""
    low, high = (draws[1:].quantile(q) if documents > 1 else np.nan for q in (0.025, 0.975))
    return pd.DataFrame({"value": draws.iloc[0], "low": low, "high": high})


def _resample(hits: pd.DataFrame, tries: pd.DataFrame, minus: str | None = None) -> pd.DataFrame:
    """Ratios of column sums, with a row per document."""
    if hits.empty:
        return pd.DataFrame(np.nan, index=list(hits), columns=["value", "low", "high"])
    weights = pd.DataFrame(resampling_weights(len(hits)), columns=hits.index)
    ratios = (weights @ hits) / (weights @ tries)
    if minus is not None:
        ratios = ratios.sub(ratios[minus], axis=0)
    return summarise(ratios, len(hits)).set_axis(pd.Index(list(ratios), name="system"))
