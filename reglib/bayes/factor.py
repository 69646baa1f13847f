"""The Bayes factor with which both papers compare two accuracies."""

import math
import sys
from collections.abc import Sequence
from numbers import Real

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from reglib.errors import ReglibError

GRID = 1000
_SCALE = ((150, "very strong"), (20, "strong"), (3, "positive"))


def bayes_factor(a: Sequence[float], b: Sequence[float], threshold: float = 0.01) -> float:
    """Evidence that two accuracies differ by more than `threshold`, over evidence that they don't.

    `a` and `b` are (correct, wrong). Each accuracy has a uniform prior on 1,000 midpoints of
    [0, 1], and the two are treated as independent. A factor too large for a float is returned as
    the largest float; `log_bayes_factor` has no such limit.
    """
    log_factor = log_bayes_factor(a, b, threshold)
    return math.exp(log_factor) if log_factor < math.log(sys.float_info.max) else sys.float_info.max


def log_bayes_factor(a: Sequence[float], b: Sequence[float], threshold: float = 0.01) -> float:
    """The natural logarithm of `bayes_factor`."""
    if not (isinstance(threshold, Real) and 0 <= threshold < 1 - 1 / GRID):
        raise ReglibError(f"threshold must be at least 0 and below 0.999, not {threshold!r}")
    band = math.floor(threshold * GRID + 1e-9)  # 0.29 * 1000 is a hair under 290
    first, second = _log_likelihood(a), _log_likelihood(b)
    add = np.logaddexp

    # For each grid point of the first accuracy: the second's mass inside the band, and outside.
    padded = np.pad(second, band, constant_values=-np.inf)
    inside = add.reduce(sliding_window_view(padded, 2 * band + 1), axis=1)
    nothing = np.full(band + 1, -np.inf)
    below = np.concatenate([nothing, add.accumulate(second)])[:GRID]
    above = np.concatenate([add.accumulate(second[::-1])[::-1], nothing])[-GRID:]

    pairs_outside = (GRID - band) * (GRID - band - 1)
    different = add.reduce(first + add(below, above)) - math.log(pairs_outside)
    same = add.reduce(first + inside) - math.log(GRID**2 - pairs_outside)
    return float(different - same)


def evidence(factor: float) -> str:
    """A factor of different over same, in words, on the scale of Kass and Raftery (1995)."""
    for limit, strength in _SCALE:
        if factor > limit:
            return f"{strength}, different"
        if factor < 1 / limit:
            return f"{strength}, same"
    return "inconclusive"


def _log_likelihood(counts: Sequence[float]) -> NDArray[np.float64]:
    try:
        correct, wrong = counts
        usable = 0 <= correct < math.inf and 0 <= wrong < math.inf
    except (TypeError, ValueError):
        usable = False
    if not usable:
        raise ReglibError(f"expected (correct, wrong), two counts of 0 or more, not {counts!r}")
    accuracy = (np.arange(GRID) + 0.5) / GRID
    values = correct * np.log(accuracy) + wrong * np.log1p(-accuracy)
    return values - values.max()
