"""What a causal language model gets for a slot: the text around it, and the expressions on offer."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from reglib.corpus import Corpus, unfused
from reglib.errors import SystemUnavailable
from reglib.features.clitics import closing_commas, leaning
from reglib.forms import basic_forms

_LONGEST, _MOST, _AHEAD = 6, 5, 3  # words of a candidate, candidates of a form, and words after it
_CASES = ("subject", "object", "possessive")
_PRONOUNS = {  # for each of the cases
    "he": ("he who", "him himself whom", "his whose"),
    "she": ("she who", "her herself whom", "her whose"),
    "it": ("it which", "it itself which", "its whose"),
    "they": ("they who which", "them themselves", "their whose"),
}
_RELATIVE = {"who", "whom", "whose", "which", "that"}
_FAMILY = {
    word: family
    for family, cases in _PRONOUNS.items()
    for word in set(" ".join(cases).split()) - _RELATIVE
}


def candidate_table(corpus: Corpus, english: bool = True) -> pd.DataFrame:
    """A row for each slot that has text, indexed by `doc` and `mention`.

    `text[:start]` is the author's text before the slot, and `after` the next few words. `candidates`
    lists pairs of a form and an expression, as JSON. They come from the referent's other mentions,
    and never from one that overlaps the slot. In English, they are put into the slot's case.
    The pronouns are those that the referent has elsewhere or, failing that, all that could fit.
    """
    written = unfused(pieces.fill(corpus) if (pieces := corpus.supplement.pieces) else corpus)
    if written.tokens is None:
        raise SystemUnavailable(corpus.why_not("tokens"))
    mentions = written.mentions.assign(basic=basic_forms).dropna(subset="start")
    mentions = mentions.assign(comma=closing_commas(mentions, written.tokens))
    mentions = mentions.reindex(columns=mentions.columns.union(["role", "semcat"], sort=False))
    by_document, slots = dict(iter(mentions.groupby("doc"))), set(corpus.slots.mention)
    rows = [
        row
        for doc, tokens in written.tokens.groupby("doc", sort=False)
        if doc in by_document
        for row in _Document(tokens, by_document[doc], corpus.forms, english).rows(slots)
    ]
    table = pd.DataFrame(rows, columns=["doc", "mention", "text", "start", "after", "candidates"])
    return table.astype({"text": "category"}).set_index(["doc", "mention"])


class _Document:
    def __init__(
        self, tokens: pd.DataFrame, mentions: pd.DataFrame, forms: tuple[str, ...], english: bool
    ) -> None:
        self.words: list[str] = tokens.word.tolist()
        self.tags = tokens.pos.tolist() if "pos" in tokens else None
        self.mentions: list[Any] = list(mentions.itertuples())
        self.forms, self.english = forms, english
        self.gaps = [" " if space else "" for space in tokens.space.tolist()]
        paragraphs = tokens.paragraph.fillna(0).tolist() if "paragraph" in tokens else []
        for at in range(len(paragraphs) - 1):
            if paragraphs[at] != paragraphs[at + 1]:
                self.gaps[at] = "\n"
        after_zero = {m.start for m in self.mentions if m.eligible and m.start == m.end}
        for at in {m.start for m in self.mentions if m.end > m.start} - after_zero:
            if self._opens(at):  # some sources have lost a mention's capital
                self.words[at] = _capital(self.words[at])

    def rows(self, slots: set[str]) -> Iterator[tuple[str, str, str, int, str, str]]:
        text = self._spelt(0, len(self.words))
        for slot in (mention for mention in self.mentions if mention.mention in slots):
            offered = json.dumps(self._candidates(slot), ensure_ascii=False)
            start = len(self._spelt(0, slot.start))
            yield slot.doc, slot.mention, text, start, self._after(slot), offered

    def _spelt(self, start: int, end: int) -> str:
        return "".join(map(str.__add__, self.words[start:end], self.gaps[start:end]))

    def _opens(self, at: int) -> bool:
        """Whether a sentence starts here, to judge by what comes before."""
        before = self._spelt(max(0, at - 3), at)
        return not at or bool(re.search(r"([.!?][\"”')]* [\"“]?|\n[\"“]?)$", before))

    def _after(self, slot: Any) -> str:
        """The next words, without any comma or ending that belongs to the slot's own."""
        at = slot.end + slot.comma
        if at == len(self.words):
            return ""
        shown = leaning(self.words[at - 1], self.words[at], self.tags and self.tags[at], slot.role)
        at += shown == ""
        words = self._spelt(at, at + _AHEAD).rstrip()
        words = shown + words.removeprefix(self.words[at]) if shown else words
        space = " " if re.match(r"[\w(\[“$]", words) else ""
        gap = "\n" if self.gaps[at - 1] == "\n" else space
        return gap + words

    def _candidates(self, slot: Any) -> list[tuple[str, str]]:
        others = [m for m in self.mentions if m.chain == slot.chain and m.mention != slot.mention]
        others = [m for m in others if m.end <= slot.start or m.start >= slot.end]
        counts: dict[str, Counter[str]] = {form: Counter() for form in self.forms}
        for other in (other for other in others if other.form in counts):
            counts[other.form].update(self._wordings(other, slot))
        if self.english and "pronoun" in counts and not counts["pronoun"]:
            families = ("he", "she", "they") if slot.semcat == "person" else ("it", "they")
            for family in _PRONOUNS if pd.isna(slot.semcat) else families:
                counts["pronoun"].update(_in_case(family, slot.role))
        if "zero" in counts:
            counts["zero"] = Counter([""])
        spell = _capital if self._opens(slot.start) else str
        return [
            (form, spell(words))
            for form, found in counts.items()
            for words, _ in found.most_common(None if form == "pronoun" else _MOST)
        ]

    def _wordings(self, other: Any, slot: Any) -> list[str]:
        """What another mention's words would be in this slot."""
        words = self._spelt(other.start, other.end).strip()
        if not re.search(r"[^\W_]", words) or len(words.split()) > _LONGEST:
            return []
        is_title = any(map(str.istitle, words.split()[1:2]))  # as in "President Lee"
        if other.basic != "name" and self._opens(other.start) and not is_title:
            words = words[0].lower() + words[1:]
        if not self.english:
            return [words]
        if other.basic == "pronoun":
            family = _FAMILY.get(words.lower())
            return _in_case(family, slot.role) if family else []
        words = re.sub(r"^The ", "the ", re.sub(r" ?['’]s?$", "", words))
        is_plural = other.basic != "name" and re.search(r"\b[a-z]+[^\Wisu]s$", words)
        cases, ending = _cases(slot.role), "'" if is_plural else "'s"
        plain = [] if cases == ("possessive",) else [words]
        return [*plain, words + ending] if "possessive" in cases else plain


def _cases(role: object) -> tuple[str, ...]:
    """The cases that a role allows. Without a role, all do."""
    if not isinstance(role, str) or role == "other":
        return _CASES
    return tuple(case for case in _CASES if role.endswith(case)) or ("object",)


def _in_case(family: str, role: object) -> list[str]:
    cases = zip(_CASES, _PRONOUNS[family], strict=True)
    return [word for case, words in cases if case in _cases(role) for word in words.split()]


def _capital(words: str) -> str:
    return words[:1].upper() + words[1:]
