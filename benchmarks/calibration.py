"""Does `compare` cover a known difference, and find it more often than the papers' Bayes factor?

python benchmarks/calibration.py [--corpora 400]
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import norm
from tqdm import tqdm

from reglib import bayes_factor
from reglib.bayes import SamplingWarning
from reglib.bayes.paired import Outcomes, fit_paired

ACCURACIES, DOCUMENTS = (0.75, 0.72), 100
SLOT, DOCUMENT, FIT = 3.0, 0.7, 0.5  # standard deviations, in log odds


def level(accuracy: float) -> float:
    """The log odds that give this accuracy, once the random effects are averaged over."""
    effects = norm.ppf((np.arange(20_000) + 0.5) / 20_000) * np.linalg.norm([SLOT, DOCUMENT, FIT])
    return brentq(lambda odds: expit(odds + effects).mean() - accuracy, -10, 10)


def simulate(seed: int, levels: list[float]) -> tuple[list[NDArray[np.bool_]], NDArray[np.intp]]:
    """A logistic world, unlike the model's: slots and texts vary in ease, and texts suit a system."""
    random = np.random.default_rng(seed)
    doc = np.repeat(
        np.arange(DOCUMENTS), np.ceil(random.lognormal(2.2, 0.8, DOCUMENTS)).astype(int)
    )
    shared = random.normal(0, SLOT, len(doc)) + random.normal(0, DOCUMENT, DOCUMENTS)[doc]
    odds = [own + shared + random.normal(0, FIT, DOCUMENTS)[doc] for own in levels]
    return [random.random((1, len(doc))) < expit(own) for own in odds], doc


def trial(seed: int, levels: list[float]) -> dict[str, float]:
    correct, doc = simulate(seed, levels)
    trace, checks = fit_paired(Outcomes.of(correct, doc), seed, draws=500)
    gap = -np.diff(trace.posterior["accuracy"].to_numpy()).ravel()
    low, high = np.quantile(gap, [0.05, 0.95])
    factor = bayes_factor(*((own.sum(), (~own).sum()) for own in correct))
    return {
        "slots": len(doc),
        "90% interval covers the truth": low < ACCURACIES[0] - ACCURACIES[1] < high,
        "detected: p_better above 0.95": (gap > 0.01).mean() > 0.95,
        "detected: Bayes factor above 3": factor > 3,
        "runs with a divergence": checks.divergences > 0,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpora", type=int, default=400)
    warnings.simplefilter("ignore", SamplingWarning)  # a third of the usual draws is enough here
    levels = [level(accuracy) for accuracy in ACCURACIES]
    trials = [
        trial(seed, levels) for seed in tqdm(range(parser.parse_args().corpora), disable=None)
    ]
    print(pd.DataFrame(trials).mean().round(3).to_string())
