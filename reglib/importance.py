"""Permutation importance: how much worse a model gets when one feature is shuffled."""

import numpy as np
import pandas as pd
from sklearn.base import clone

from reglib.datasets import Dataset
from reglib.evaluation import share
from reglib.systems import System
from reglib.systems.base import form_codes

ROWS = 2000  # per part: more are sampled, and fewer are shuffled several times


def permutation_importance(estimator: System, data: Dataset) -> pd.DataFrame:
    """Train, then shuffle each whole feature among the `train` rows, and among the `test` rows.

    Returns the rise in cross-entropy (`value`, `low`, `high`) by `part` and `feature`.
    """
    fitted, random = clone(estimator).fit(*data.part("train")), np.random.default_rng(0)

    def losses(X: pd.DataFrame, y: pd.Series) -> np.ndarray:
        return -np.log(fitted.predict_proba(X)[np.arange(len(y)), form_codes(y)].clip(1e-12))

    results = {}
    for part in ("train", "test"):
        X, y = data.part(part)
        rows = np.resize(random.permutation(len(y)), ROWS)
        X, y = X.iloc[rows], y.iloc[rows]
        before, documents = losses(X, y), pd.Series(X.index.get_level_values("doc"))
        for feature in X:
            shuffled = X.assign(**{feature: X[feature].array[random.permutation(ROWS)]})
            results[part, feature] = share(pd.Series(losses(shuffled, y) - before), documents)
    return pd.DataFrame(results).T.rename_axis(["part", "feature"])
