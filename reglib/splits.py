"""Seeded ways to divide slots into training and test rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reglib.errors import ReglibError

PROTOCOLS = ("mention", "document")


@dataclass(frozen=True)
class Split:
    """Row positions to train on and to test on, and the seed that models take from it."""

    seed: int
    train: NDArray[np.intp]
    test: NDArray[np.intp]


def holdout(slots: pd.DataFrame, by: str = "document", seed: int = 0, test: float = 0.3) -> Split:
    """Hold out a share of the documents, or of the mentions regardless of their documents."""
    from sklearn.model_selection import GroupShuffleSplit

    splitter = GroupShuffleSplit(1, test_size=test, random_state=seed)
    return Split(seed, *next(splitter.split(slots, groups=_groups(slots, by, needed=2))))


def folds(slots: pd.DataFrame, by: str = "document", seed: int = 0, k: int = 5) -> list[Split]:
    """Cross-validation: every slot is tested exactly once."""
    from sklearn.model_selection import GroupKFold

    splitter = GroupKFold(k, shuffle=True, random_state=seed)
    return [Split(seed, *rows) for rows in splitter.split(slots, groups=_groups(slots, by, k))]


def _groups(slots: pd.DataFrame, by: str, needed: int) -> NDArray[np.intp]:
    if by not in PROTOCOLS:
        raise ReglibError(f"cannot split by {by!r}; accepted: {', '.join(PROTOCOLS)}")
    groups, names = pd.factorize(slots["doc" if by == "document" else "mention"])
    if len(names) < needed:
        raise ReglibError(f"this split needs {needed} {by}s with slots, and there are {len(names)}")
    return groups
