"""The one type that every reader returns."""

import re
from dataclasses import dataclass, field
from typing import Protocol

import pandas as pd

from reglib.errors import ReglibError

FORMS = ("pronoun", "name", "description")
"""The three forms that systems choose between, in the order of their probabilities."""

ALL_FORMS = (*FORMS, "zero", "other")
PREDICTION_COLUMNS = ("mention", "predicted", *(f"p_{form}" for form in FORMS))
OWN_EXPRESSION = ("form", "end", "forced", "number", *(f"writers_{f}" for f in (*FORMS, "other")))
"""The columns that describe how a slot was filled, and so can never be features."""
SPLITS = ("train", "dev", "test")

MENTION_COLUMNS = {
    "doc": "str",
    "mention": "str",
    "chain": "str",
    "form": "str",
    "role": "str",
    "split": "str",
    "eligible": "bool",
    "forced": "boolean",
    "sentence": "Int64",
    "paragraph": "Int64",
    "start": "Int64",
    "end": "Int64",
    "semcat": "str",
    "genre": "str",
    "mode": "str",
}
TOKEN_COLUMNS = {
    "doc": "str",
    "word": "str",
    "space": "bool",
    "sentence": "Int64",
    "paragraph": "Int64",
    "pos": "str",
    "root": "boolean",
}
PHRASE_COLUMNS = {"doc": "str", "start": "int64", "end": "int64"}

_SYNONYMS = {
    "pronoun": ("pronominal", "pron", "personal pronoun"),
    "name": ("proper name", "proper noun", "proper", "propername", "propn"),
    "description": ("common", "common noun", "definite description", "descr", "desc"),
    "zero": ("empty", "null", "zero anaphor"),
    "other": ("demonstrative",),
}
_GENERAL_REASONS = {
    "role": "it has no grammatical roles",
    "forced": "it does not tell relative and reflexive pronouns from the others",
    "release": "the 2023 paper did not use it",
    "split": "it has no split into training and test documents",
    "genre": "it does not label genres",
    "tokens": "it has no running text",
    "pos": "it has no parts of speech or syntax trees",
    "semcat": "it does not say what kind of thing each referent is",
    "words": "it has no word positions",
    "sentences": "it has no sentence numbers",
    "paragraphs": "it does not mark paragraphs",
    "noun_phrases": "it has no syntax trees to find noun phrases in",
    "markables_to_full_np": "no mention in it follows a name or description of its referent",
}


def form_named(label: str) -> str | None:
    """The form that a label means, in any letter case and by its usual synonyms."""
    words = " ".join(re.findall(r"[^\W_]+", label.casefold()))
    return next((form for form, names in _SYNONYMS.items() if words in (form, *names)), None)


class Release(Protocol):
    """What the 2023 paper's authors released for a corpus, read only when it is asked for."""

    def features(self) -> pd.DataFrame:
        """Indexed by mention, with a column `system/feature` for each feature of each system."""

    def predictions(self) -> pd.DataFrame:
        """`system`, `mention`, `predicted` and `gold`, for the rows that the paper scored."""


class Windows(Protocol):
    """Running text that a source holds only in pieces, read only when it is asked for."""

    @property
    def licensed(self) -> bool:
        """Whether the text may be read only to train on it, and never shown."""

    @property
    def splits(self) -> tuple[str, ...]:
        """The splits whose text can be had."""

    @property
    def pin(self) -> str:
        """A digest of the files behind those splits."""

    def fill(self, corpus: "Corpus") -> "Corpus":
        """The documents that have text, with their tokens and each chain's `referent`."""


@dataclass(eq=False, repr=False)
class Corpus:
    """Mentions in text order, and whatever else the source has.

    A column or table that the source lacks is absent, and `why_not` says why.

    Attributes:
        name: what the corpus was loaded as.
        mentions: one row per mention. `doc`, `mention`, `chain`, `form` and `eligible` are always
            there. `start` and `end` slice the document's tokens, so a zero has `start == end`.
            `forced` marks relative and reflexive pronouns, where syntax leaves no choice.
            `number` is `singular` or `plural`, where a treebank marks it.
        tokens: one row per word or punctuation mark, in text order. A treebank adds `pos`, and
            `root` for the head of each sentence.
        phrases: the spans of the noun phrases.
        released: columns that replace those which `antecedents` would compute, row for row with
            `mentions`. For sources that give a distance but not the positions behind it.
        lacks: what the source cannot give, with the reason.
        release: the authors' feature tables and predictions.
        windows: the pieces from which the text can be rebuilt.
        extra: the user's own features, row for row with `mentions`.
        skipped: why each malformed document was left out, if that was asked for.
    """

    name: str
    mentions: pd.DataFrame
    tokens: pd.DataFrame | None = None
    phrases: pd.DataFrame | None = None
    released: pd.DataFrame | None = None
    lacks: dict[str, str] = field(default_factory=dict)
    release: Release | None = None
    windows: Windows | None = None
    extra: pd.DataFrame | None = None
    skipped: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.mentions.empty:
            raise ReglibError(f"{self.name} has no annotated mentions")
        self.mentions = _typed(self.mentions, MENTION_COLUMNS)
        if self.tokens is not None:
            self.tokens = _typed(self.tokens, TOKEN_COLUMNS)
        if self.phrases is not None:
            self.phrases = _typed(self.phrases, PHRASE_COLUMNS)
        repeated = self.mentions.mention[self.mentions.mention.duplicated()]
        if len(repeated):
            raise ReglibError(
                f"{self.name}: the mention id {repeated.iloc[0]!r} is used twice; it must be unique in the whole corpus"
            )

    def __repr__(self) -> str:
        documents, mentions = self.mentions.doc.nunique(), len(self.mentions)
        return f"<Corpus {self.name}: {documents:,} documents, {mentions:,} mentions>"

    def why_not(self, what: str) -> str:
        """Why `what` (a column, a table or a distance) is absent, to follow "because"."""
        return self.lacks.get(what) or _GENERAL_REASONS.get(what, "its source does not give it")


def _typed(table: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    """Known columns first and typed; a column with no value at all is dropped."""
    table = table.dropna(axis="columns", how="all").reset_index(drop=True)
    known = {name: dtype for name, dtype in columns.items() if name in table}
    return table[[*known, *(name for name in table if name not in known)]].astype(known)
