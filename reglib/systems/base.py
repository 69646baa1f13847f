"""What all systems share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from importlib.metadata import PackageNotFoundError, version
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from reglib.errors import ReglibError, SystemUnavailable
from reglib.forms import FORMS, form_codes, forms_of
from reglib.systems.expected import Expected

Floats = NDArray[np.floating]


class System(ClassifierMixin, BaseEstimator, ABC):
    """Probabilities have a column for each of `classes_`, which `learn_forms` sets."""

    classes_ = np.array(FORMS)
    sequential = False  # whether it needs its rows indexed by `doc`
    packages: ClassVar[tuple[str, ...]] = ()  # what it needs besides scikit-learn

    @abstractmethod
    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        """Learn from features and gold forms."""

    @abstractmethod
    def predict_proba(self, X: pd.DataFrame) -> Floats:
        """The probability of each form, for each row."""

    def learn_forms(self, y: pd.Series, X: pd.DataFrame | None = None) -> NDArray[np.intp]:
        """Take the set of forms from the gold labels, and return their positions in it.

        With `X`, also remember what `features` must find in another table.
        """
        self.classes_ = np.array(forms_of(y))
        if X is not None:
            self.expected_ = Expected.of(X)
        return form_codes(y)

    def features(self, X: pd.DataFrame) -> pd.DataFrame:
        """The columns that it was fitted on. Names any that `X` lacks, or has in another shape."""
        return self.expected_.select(X, type(self).__name__)

    def fit_with_dev(
        self, X: pd.DataFrame, y: pd.Series, X_dev: pd.DataFrame, y_dev: pd.Series
    ) -> Self:
        """Like `fit`, for a system that has settings to choose on development data."""
        return self.fit(X, y)

    def tools(self) -> dict[str, str]:
        """The versions of what it needs. Fails if any of that is missing."""
        try:
            return {name: version(name) for name in self.packages}
        except PackageNotFoundError as error:
            raise SystemUnavailable(f"it needs a package: pip install {error.name}") from None

    def weights(self) -> str:
        """A digest of what it starts from, if its settings do not say all of that."""
        return ""

    def predict(self, X: pd.DataFrame) -> NDArray[np.str_]:
        """The most probable form, for each row."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def probabilities(fitted: Any, X: pd.DataFrame, forms: Sequence[str]) -> Floats:
    """A classifier's probabilities, in the order of `forms`. One that it never saw gets 0."""
    found = np.asarray(fitted.predict_proba(X))
    if found.shape[1] != len(fitted.classes_) or not set(fitted.classes_) <= set(forms):
        raise ReglibError(
            f"{type(fitted).__name__} must give a probability for each of its classes_, and those "
            f"must be among {', '.join(forms)}; call self.learn_forms(y) in its fit"
        )
    shares = np.zeros((len(X), len(forms)), found.dtype)
    shares[:, form_codes(pd.Series(fitted.classes_), forms)] = found
    return shares


def as_predictions(
    mentions: Iterable[str], shares: Floats, forms: Sequence[str] = FORMS
) -> pd.DataFrame:
    """`mention`, the most probable form as `predicted`, and a probability for each form."""
    columns = {f"p_{form}": column for form, column in zip(forms, shares.T, strict=True)}
    predicted = np.array(forms)[shares.argmax(axis=1)]
    return pd.DataFrame({"mention": list(mentions), "predicted": predicted, **columns})
