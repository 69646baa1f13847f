"""ICSI: a conditional random field over the slots of a document."""

import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pycrfsuite

from reglib.corpus import FORMS
from reglib.errors import ReglibError
from reglib.systems.base import Floats, System, form_codes


class CRF(System):
    """Every feature is a `name=value` attribute. Rows are in text order, indexed by `doc`.

    It is fitted with L-BFGS, since the paper's l2sgd varies by two points between runs. Each slot
    gets its most probable form given the features of the whole document, so this system looks
    ahead even where its features do not.
    """

    def __init__(self, l2: float = 1.0, iterations: int = 3000) -> None:
        self.l2 = l2
        self.iterations = iterations

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        settings = {"c2": self.l2, "max_iterations": self.iterations}
        trainer = pycrfsuite.Trainer(
            "lbfgs", settings | {"feature.possible_transitions": True}, False
        )
        forms = self.classes_[form_codes(y)]
        for rows, attributes in _sequences(X):
            trainer.append(attributes, forms[rows].tolist())
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(str(Path(folder, "model")))
            self.model_ = Path(folder, "model").read_bytes()
        return self

    def tools(self) -> dict[str, str]:
        return {"python-crfsuite": version("python-crfsuite")}

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        shares, tagger = np.zeros((len(X), len(FORMS))), pycrfsuite.Tagger()
        with tagger.open_inmemory(self.model_):
            for rows, attributes in _sequences(X):
                tagger.set(attributes)
                for form in tagger.labels():
                    shares[rows, FORMS.index(form)] = [
                        tagger.marginal(form, i) for i in range(len(rows))
                    ]
        return shares


def _sequences(X: pd.DataFrame) -> Iterator[tuple[np.ndarray, list[list[str]]]]:
    if "doc" not in X.index.names:
        raise ReglibError("the CRF needs its rows indexed by `doc`, to know where sequences end")
    attributes = np.array([[f"{name}={value}" for value in X[name]] for name in X], dtype=object).T
    for rows in X.groupby(level="doc", sort=False).indices.values():
        yield rows, attributes[rows].tolist()
