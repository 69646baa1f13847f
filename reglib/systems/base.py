"""What all systems share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from reglib.corpus import FORMS
from reglib.errors import ReglibError
from reglib.splits import Split

Floats = NDArray[np.floating]


class System(ClassifierMixin, BaseEstimator, ABC):
    """Probabilities always have three columns, in the order of `FORMS`."""

    classes_ = np.array(FORMS)

    @abstractmethod
    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        """Learn from features and gold forms."""

    @abstractmethod
    def predict_proba(self, X: pd.DataFrame) -> Floats:
        """The probability of each form, for each row."""

    def fit_with_dev(
        self, X: pd.DataFrame, y: pd.Series, X_dev: pd.DataFrame, y_dev: pd.Series
    ) -> Self:
        """Like `fit`, for a system that has settings to choose on development data."""
        return self.fit(X, y)

    def tools(self) -> dict[str, str]:
        """The versions of what it needs besides scikit-learn. Fails if any of that is missing."""
        return {}

    def predict(self, X: pd.DataFrame) -> NDArray[np.str_]:
        """The most probable form, for each row."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def fit_predict_all(
        self,
        X: pd.DataFrame,
        y: pd.Series,
        models: Sequence[Sequence[str]],
        splits: Sequence[Split],
    ) -> list[Floats]:
        """Fit each list of features on each split; per split, (models, test rows, forms)."""
        return [
            np.stack(
                [
                    clone(self)
                    .fit(X[list(features)].iloc[split.train], y.iloc[split.train])
                    .predict_proba(X[list(features)].iloc[split.test])
                    for features in models
                ]
            )
            for split in splits
        ]


def as_predictions(mentions: Iterable[str], shares: Floats) -> pd.DataFrame:
    """`mention`, the most probable form as `predicted`, and the three probabilities."""
    columns = {f"p_{form}": shares[:, column] for column, form in enumerate(FORMS)}
    predicted = np.array(FORMS)[shares.argmax(axis=1)]
    return pd.DataFrame({"mention": list(mentions), "predicted": predicted, **columns})


def form_codes(forms: pd.Series) -> NDArray[np.intp]:
    """Each form's position in `FORMS`."""
    codes = pd.Index(FORMS).get_indexer(forms)
    if (codes < 0).any():
        found = np.asarray(forms)[codes < 0][0]
        raise ReglibError(f"cannot use the form {found!r}; accepted: {', '.join(FORMS)}")
    return codes
