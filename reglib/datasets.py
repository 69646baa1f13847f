"""A feature set with its gold forms and its split: all that a system is trained and tested on."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from reglib.corpus import Corpus
from reglib.features import feature_sets
from reglib.splits import standard_split


@dataclass(frozen=True, eq=False)
class Dataset:
    """`X`, `y` and `split` have a row per slot, in text order, indexed by `doc` and `mention`."""

    X: pd.DataFrame
    y: pd.Series
    split: pd.Series

    def part(self, name: str) -> tuple[pd.DataFrame, pd.Series]:
        """The features and gold forms of `train`, `dev` or `test`."""
        return self.X[self.split == name], self.y[self.split == name]

    def without(self, features: Iterable[str]) -> Self:
        """The same slots, less those of the named features that it has."""
        return replace(self, X=self.X.drop(columns=list(features), errors="ignore"))

    def only(self, mentions: Iterable[str]) -> Self:
        """The same features, for some of the slots."""
        kept = self.X.index.isin(list(mentions), level="mention")
        return replace(self, X=self.X[kept], y=self.y[kept], split=self.split[kept])

    @cached_property
    def checksum(self) -> str:
        """A digest of every value, the same on any machine."""
        table = pd.concat([self.X, self.y, self.split], axis=1)
        if "text" in table:  # whole documents, each shared by many slots
            table["text"] = table.text.map(_digest)
        return _digest(table.to_csv(lineterminator="\n"))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def datasets(corpus: Corpus) -> dict[str, Dataset]:
    """One dataset for each of `feature_sets`."""
    sets = feature_sets(corpus)
    slots, index = corpus.mentions[corpus.mentions.eligible], sets["none"].index
    y, split = slots.form.set_axis(index), standard_split(slots).rename("split").set_axis(index)
    return {name: Dataset(X, y, split) for name, X in sets.items()}
