"""Gradient-boosted trees with XGBoost."""

from collections.abc import Sequence
from typing import Any, Self

import pandas as pd

from reglib.corpus import FORMS
from reglib.systems.base import Floats, System, form_codes
from reglib.systems.encoding import Categories

_PATIENCE = 30  # rounds without a better development loss


class XGBoost(System):
    """With development data, the depth and the number of rounds are chosen by its log-loss.

    Without, it trains `rounds` trees of the first depth.
    """

    def __init__(
        self,
        rate: float = 0.1,
        depths: Sequence[int] = (4, 6, 8),
        rounds: int = 1000,
        subsample: float = 1.0,
        min_split_loss: float = 0.0,
        seed: int = 0,
    ) -> None:
        self.rate = rate
        self.depths = depths
        self.rounds = rounds
        self.subsample = subsample
        self.min_split_loss = min_split_loss
        self.seed = seed

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        self.categories_, self.depth_ = Categories().fit(X), self.depths[0]
        self.booster_ = self._train(self.depth_, self._matrix(X, y))
        return self

    def fit_with_dev(
        self, X: pd.DataFrame, y: pd.Series, X_dev: pd.DataFrame, y_dev: pd.Series
    ) -> Self:
        self.categories_ = Categories().fit(X)
        train, dev = self._matrix(X, y), self._matrix(X_dev, y_dev)
        stop = {"evals": [(dev, "dev")], "early_stopping_rounds": _PATIENCE, "verbose_eval": False}
        boosters = {depth: self._train(depth, train, **stop) for depth in self.depths}
        self.depth_, best = min(boosters.items(), key=lambda item: item[1].best_score)
        self.booster_ = best[: best.best_iteration + 1]
        return self

    def tools(self) -> dict[str, str]:
        import xgboost

        return {"xgboost": xgboost.__version__}

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        return self.booster_.predict(self._matrix(X))

    def _train(self, depth: int, train: Any, **stopping: Any) -> Any:
        import xgboost

        settings = {
            "objective": "multi:softprob",
            "num_class": len(FORMS),
            "eta": self.rate,
            "max_depth": depth,
            "subsample": self.subsample,
            "gamma": self.min_split_loss,
            "max_cat_to_onehot": self.categories_.limit
            + 2,  # one category per split did best on dev
            "seed": self.seed,
        }
        return xgboost.train(settings, train, self.rounds, **stopping)

    def _matrix(self, X: pd.DataFrame, y: pd.Series | None = None) -> Any:
        import xgboost

        labels = None if y is None else form_codes(y)
        table = self.categories_.transform(X)
        table.columns = [f"f{n}" for n in range(table.shape[1])]  # it refuses names such as rt[ms]
        return xgboost.DMatrix(table, labels, enable_categorical=True)
