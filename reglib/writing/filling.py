"""`fill` chooses the forms of a text's open slots, and `realise` also writes their words."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from reglib.corpus import Corpus
from reglib.errors import ReadingWarning
from reglib.readers import Given
from reglib.writing.choosing import choose_forms
from reglib.writing.learner import Learner, learner
from reglib.writing.texts import doubts, open_text, spelt
from reglib.writing.wording import declared_in, worded


@dataclass(frozen=True)
class Filled:
    """The finished `text`, a row for each of the `slots` that were open, and the training `forms`."""

    text: str
    slots: pd.DataFrame
    forms: tuple[str, ...]
    _opened: Corpus = field(repr=False)

    def __str__(self) -> str:
        return self.text

    def paragraphs(self, shown: Mapping[str, str], spell: Callable[[str], str] = str) -> list[str]:
        """The text with what is `shown` for each slot. `spell` is applied to all other words."""
        return spelt(self._opened, shown, spell)


def fill(
    text: str | os.PathLike[str],
    train_corpus: Corpus | Given = "gum",
    system: str = "xgboost",
    seed: int = 0,
    *,
    why: bool = False,
) -> Filled:
    """Choose a form for each open slot of a text in any language.

    Args:
        text: our markup, or the `Path` of a file. Any words in an open slot are ignored.
        train_corpus: what the system learns from, as `load_corpus` takes it.
        system: the name of a system that reads features.
        seed: the system's seed.
        why: add the column `weighed_most`, with the features behind each choice.
    """
    opened, model = _prepared(text, train_corpus, system, seed)
    slots = choose_forms(opened, model, why)
    return _filled(opened, slots, "[" + slots.chain + ": " + slots.predicted + "]", model)


def realise(
    text: str | os.PathLike[str],
    train_corpus: Corpus | Given = "gum",
    system: str = "xgboost",
    seed: int = 0,
    *,
    referents: Mapping[Any, Mapping[str, Any]] | None = None,
    why: bool = False,
) -> Filled:
    """Like `fill` for an English text, but write each slot's `words`, with any `remark` on them.

    `referents` can stand in for the text's headers. It maps a chain to a dictionary with any of
    `name`, `description`, `pronoun` and `plural`.
    """
    opened, model = _prepared(text, train_corpus, system, seed, referents or ())
    opened, slots = worded(opened, model, declared_in(opened, referents or {}), why)
    return _filled(opened, slots, slots.words, model)


def _prepared(
    text: str | os.PathLike[str],
    train_corpus: Corpus | Given,
    system: str,
    seed: int,
    known: Iterable[object] = (),
) -> tuple[Corpus, Learner]:
    opened, model = open_text(text), learner(train_corpus, system, seed)
    for remark in (*opened.notes, *doubts(opened, model.corpus.name, model.corpus.kinds, known)):
        warnings.warn(remark, ReadingWarning, stacklevel=3)
    return opened, model


def _filled(opened: Corpus, slots: pd.DataFrame, shown: pd.Series, model: Learner) -> Filled:
    paragraphs = spelt(opened, dict(zip(slots.mention, shown, strict=True)))
    return Filled("\n\n".join(paragraphs), slots, model.corpus.forms, opened)
