"""Hide where a zero stands, which is the annotators' convention and would give its form away.

Every slot that might have been a zero, overt or not, moves to just before its verb, or without a
tree to the start of its sentence. A zero gets a token like any other slot. Capitals and stranded
commas would show where a slot came from, so they go.
Such a slot is a subject, or has another role that the corpus's zeros have.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import pandas as pd

from reglib.corpus import Corpus, Supplement, unfused

ZERO = "∅"
_CLOSING = set(".,;:!?)")
Token = dict[str, Any]


def levelled(corpus: Corpus) -> Corpus:
    """The corpus in that order, with the authors' own as `written`."""
    mentions = corpus.mentions
    zeros = mentions.eligible & (mentions.basic == "zero")
    if corpus.supplement.distances is not None and corpus.tokens is None:
        return corpus  # its distances cannot be counted again
    role = mentions.get("role", pd.Series("", mentions.index)).fillna("")
    moving = mentions.eligible & role.isin({"subject", "", *role[zeros]})
    rows = mentions.assign(moving=moving, order=role + " " + mentions.chain)
    if corpus.tokens is None:
        return _without_text(corpus, rows)
    tokens, phrases = unfused(corpus).tokens, corpus.phrases
    assert tokens is not None
    spans = {} if phrases is None else dict(iter(phrases.groupby("doc")))
    texts = dict(iter(tokens.groupby("doc")))
    parts = [
        _Text(texts[doc], own).moved(spans.get(doc))
        for doc, own in rows.groupby("doc", sort=False)
        if doc in texts
    ]
    notes = list(corpus.notes)
    if textless := len(set(mentions.doc) - set(texts)):
        notes.append(f"{textless} documents have no text, and are left out where zeros are slots")
    words, rows, found = ([row for part in parts for row in part[at]] for at in range(3))
    return replace(
        corpus,
        mentions=pd.DataFrame(rows).drop(columns=["moving", "order", "verb_at"], errors="ignore"),
        tokens=pd.DataFrame(words),
        phrases=pd.DataFrame(found) if found else None,
        supplement=Supplement(),
        notes=notes,
        written=corpus,
    )


def _without_text(corpus: Corpus, rows: pd.DataFrame) -> Corpus:
    """Only the rows can move, and word positions are lost."""
    if "sentence" not in rows:
        why = "it has no sentence numbers, so the order of its rows may give its zeros away"
        return replace(corpus, notes=[*corpus.notes, why])
    keys = {"doc": rows.doc.factorize()[0], "sentence": rows.sentence, "stays": ~rows.moving}
    keys["order"] = rows.order.where(rows.moving, "")
    numbered = rows.sentence.notna()
    order = pd.DataFrame(keys).assign(
        stays=lambda k: k.stays & numbered, order=lambda k: k.order.where(numbered, "")
    )
    index = order.sort_values(list(keys), kind="stable").index
    return replace(
        corpus,
        mentions=corpus.mentions.loc[index].drop(columns=["start", "end"], errors="ignore"),
        extra=None if corpus.extra is None else corpus.extra.loc[index].reset_index(drop=True),
        lacks=corpus.lacks | {"words": "word positions would give its zeros away"},
        written=corpus,
    )


class _Text:
    """One document. A token belongs to the innermost moving slot that holds it, if there is one."""

    def __init__(self, tokens: pd.DataFrame, mentions: pd.DataFrame) -> None:
        self.tokens: list[Token] = tokens.to_dict("records")
        self.rows: list[dict[str, Any]] = mentions.to_dict("records")
        self.owner: list[int | None] = [None] * len(self.tokens)
        self.depth = [0] * len(self.tokens)
        self.spans = [(row["start"], row["end"]) for row in self.rows]
        self.out: list[Token] = []
        self.placed: dict[int, int] = {}
        self.extent: dict[int, tuple[int, int]] = {}
        self.before: dict[int, list[int]] = defaultdict(list)
        self.own: dict[int | None, list[int]] = defaultdict(list)
        self._lower()
        moving = [n for n, row in enumerate(self.rows) if row["moving"]]
        holders, taken = {}, set()
        for n in sorted(moving, key=lambda n: self.spans[n][0] - self.spans[n][1]):
            start, end = self.spans[n]
            if start == end:
                inside = 0 < start < len(self.tokens) and self.owner[start - 1] == self.owner[start]
                holders[n] = self.owner[start] if inside else None
            elif len(set(self.owner[start:end])) == 1 and (start, end) not in taken:
                holders[n] = self.owner[start]
                taken.add((start, end))
                self._lift(n, start, end)
        self.sentences: dict[object, list[int]] = defaultdict(list)
        for at, owner in enumerate(self.owner):
            self.own[owner].append(at)
            self.sentences[self.tokens[at]["sentence"]].append(at)
        self.loose: dict[object, list[int]] = defaultdict(list)
        for n in sorted(holders, key=lambda n: (self.rows[n]["order"], n)):
            if (anchor := self._anchor(n, holders[n])) is not None:
                self.before[anchor].append(n)
            else:
                self.loose[holders[n], self.rows[n]["sentence"]].append(n)

    def moved(self, phrases: pd.DataFrame | None) -> tuple[list[Any], ...]:
        """The tokens, mentions and noun phrases in their new places."""
        for sentence in sorted({*self.sentences, *(row["sentence"] for row in self.rows)}):  # type: ignore[type-var]
            self._write(
                None, sentence, [at for at in self.sentences[sentence] if self.owner[at] is None]
            )
        for token, following in pairwise(self.out):
            token["space"] &= following["word"] not in _CLOSING
        rows: list[dict[str, Any]] = []
        for n, row in enumerate(self.rows):
            start, end = self.extent.get(n) or self._span(*self.spans[n])
            head = self.placed.get(row.get("head_at", -1))
            rows.append(row | {"start": start, "end": end, "head_at": head})
        rows.sort(key=lambda row: (row["start"], row["end"] > row["start"], -row["end"]))
        found = []
        if phrases is not None:
            found = [self._span(a, b) for a, b in zip(phrases.start, phrases.end, strict=True)]
            found += [
                span for n, span in self.extent.items() if self.spans[n][0] == self.spans[n][1]
            ]
        doc = self.rows[0]["doc"]
        return self.out, rows, [{"doc": doc, "start": a, "end": b} for a, b in found]

    def _lower(self) -> None:
        names = (
            range(*span)
            for span, row in zip(self.spans, self.rows, strict=True)
            if row["basic"] == "name"
        )
        named = {at for span in names for at in span}
        for at, token in enumerate(self.tokens):
            if not (token["pos"] == "PROPN" if "pos" in token else at in named):
                token |= {
                    k: token[k].lower() for k in ("word", "part") if isinstance(token.get(k), str)
                }

    def _lift(self, n: int, start: int, end: int) -> None:
        """Take a slot out of its surroundings, which close up behind it."""
        self.owner[start:end] = [n] * (end - start)
        self.depth[start:end] = [self.depth[start] + 1] * (end - start)
        last, previous = self.tokens[end - 1], self.tokens[start - 1]
        if start and previous["sentence"] == last["sentence"]:
            previous["space"] = previous["space"] and last["space"]

    def _anchor(self, n: int, holder: int | None) -> int | None:
        """The token before which a slot goes: not inside a word, or a mention that it was outside."""
        if pd.isna(at := self.rows[n].get("verb_at")):
            return None
        at, (start, end) = int(at), self.spans[n]  # type: ignore[arg-type]
        around = (a for a, b in self._near(n) if a < at < b and not (a <= start and end <= b))
        at = min(around, default=at)
        while at and not self.tokens[at]["word"]:
            at -= 1
        return at if self.owner[at] == holder else None

    def _near(self, n: int) -> Iterator[tuple[int, int]]:
        for step in (-1, 1):
            other = n + step
            while (
                0 <= other < len(self.rows)
                and self.rows[other]["sentence"] == self.rows[n]["sentence"]
            ):
                yield self.spans[other]
                other += step

    def _write(self, owner: int | None, sentence: object, own: list[int]) -> None:
        for n in self.loose[owner, sentence]:
            self._write_slot(n)
        previous = ","
        for at in own:
            for n in self.before[at]:
                self._write_slot(n)
            if not (self.tokens[at]["word"] == previous == "," and len(own) > 1):
                self.placed[at] = len(self.out)
                self.out.append(self.tokens[at])
            previous = self.tokens[at]["word"]

    def _write_slot(self, n: int) -> None:
        start, row = len(self.out), self.rows[n]
        if self.out and self.out[-1]["word"][-1:].isalnum():
            self.out[-1]["space"] = True
        self._write(n, row["sentence"], self.own[n])
        if len(self.out) == start:
            blank = {"word": ZERO, "pos": "PRON", "root": False, "part": None, **row}
            self.out.append({key: blank.get(key) for key in self.tokens[0]})
        self.out[-1]["space"] = True
        self.extent[n] = (start, len(self.out))

    def _span(self, start: int, end: int) -> tuple[int, int]:
        """Where the words of a span have gone, less those of slots that have moved out of it."""
        outermost = min(self.depth[start:end], default=0)
        found = [
            self.placed[at]
            for at in range(start, end)
            if at in self.placed and self.depth[at] == outermost
        ]
        if found:
            return min(found), max(found) + 1
        later = (at for at in range(start, len(self.tokens)) if at in self.placed)
        return (place := self.placed.get(next(later, -1), len(self.out))), place
