"""Intervals from resampling documents, since the slots of one document resemble each other.

The percentiles are widened as in Hesterberg (2015), since the plain ones are too narrow for few
documents. `benchmarks/calibration.py` measures how often the intervals cover.
"""

from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri, stdtrit

from reglib.evaluation.estimates import ENDS, Score, Scores
from reglib.splits import numbered

RESAMPLES = 2000
FEWEST_DOCUMENTS = 5
"""With fewer, no score gets an interval."""

_NORMAL = ndtri(0.975)


@lru_cache(maxsize=16)
def resampling_weights(documents: int) -> NDArray[np.float64]:
    """How often each document counts: once in row 0, and as drawn in each row after it."""
    draws = np.random.default_rng(0).multinomial(documents, [1 / documents] * documents, RESAMPLES)
    return np.vstack([np.ones(documents), draws])


def widening(documents: int) -> float:
    """How much wider than the resamples' own an interval must be; NaN if there can be none."""
    if documents < FEWEST_DOCUMENTS:
        return np.nan
    return np.sqrt(documents / (documents - 1)) * stdtrit(documents - 1, 0.975) / _NORMAL


def summarise(draws: pd.DataFrame, documents: ArrayLike) -> Scores:
    """Row 0 of each column as `value`, and a 95% interval from the resamples that define it.

    `documents` counts those that bear on the columns: one number for all, or one for each. If
    every document has the same score, the interval has no width.
    """
    ends = np.full((draws.shape[1], 2), np.nan)
    counts = np.broadcast_to(documents, len(ends))
    for at, (column, count) in enumerate(zip(draws.to_numpy(float)[1:].T, counts, strict=True)):
        tail, defined = ndtr(-_NORMAL * widening(count)), column[~np.isnan(column)]
        if len(defined) and not np.isnan(tail):
            ends[at] = np.quantile(defined, [tail, 1 - tail])
    return Scores({"value": draws.iloc[0], "low": ends[:, 0], "high": ends[:, 1]})


def share(flags: pd.Series, documents: pd.Series) -> Score:
    """The share of true `flags`, or the mean of numbers: `value`, `low` and `high`."""
    rows = pd.DataFrame({"flag": flags.astype(float)}).assign(doc=documents).dropna(subset="flag")
    if rows.empty:
        return Score(np.nan, ENDS, name="share")
    totals = rows.flag.groupby(numbered(rows)[0]).agg(["sum", "count"])
    sums = pd.DataFrame(resampling_weights(len(totals)) @ totals.to_numpy())
    return summarise((sums[0] / sums[1]).to_frame("share"), len(totals)).iloc[0]
