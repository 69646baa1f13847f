"""The running text of MSR, NEG and WSJ, rebuilt from the context windows of the 2023 release.

In a window every mention is one word: its referent's name, with underscores for spaces.
Paragraphs are lost. The words of MSR's slots are not read, so no closing comma is hidden there.
WSJ's neutral placeholders have the release's gender and number.
"""

import json
import re
import string
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from reglib.cache import cached
from reglib.corpus import SPLITS, Corpus, Supplement
from reglib.readers.corpora.rds import unique_ids
from reglib.readers.corpora.stitching import SLOT, Words, stitch
from reglib.readers.documents import spaces
from reglib.readers.sources import Source

_DATA = Path("Material", "PLM", "data")
# NEG leaves these where several people are meant.
_GROUP_ID = re.compile(r"\d+\.\d+(?:,\d+)+(?: ?[-.] ?\d+)?")
_QUOTES = {"``": '"', "''": '"', '""': '"'}


@dataclass(frozen=True)
class ReleasedWindows:
    """`training` is a source that the user may or may not have fetched."""

    corpus: str
    source: Source
    training: Source | None = None

    @property
    def licensed(self) -> bool:
        """Whether the text may be read only to train on it, and never shown."""
        return self.corpus == "wsj"

    @property
    def splits(self) -> tuple[str, ...]:
        """The splits whose text can be had."""
        return SPLITS[1:] if self.training and not self.training.is_local() else SPLITS

    @property
    def pin(self) -> str:
        """A digest of the files behind those splits."""
        used = [self.source, self.training] if "train" in self.splits else [self.source]
        return " ".join(source.pin for source in used if source)

    def fill(self, corpus: Corpus) -> Corpus:
        """The documents that have text, with their tokens and each chain's `referent`."""
        written = set() if corpus.tokens is None else set(corpus.tokens.doc)
        wanted = corpus.mentions[["doc", "mention", "chain"]]
        tokens, spans, referents = cached(self._rebuild, wanted, written, given=self.pin)

        own = corpus.mentions[corpus.mentions.doc.isin(written)]
        labels = corpus.mentions.drop(columns=spans.columns.drop("mention"), errors="ignore")
        rebuilt = spans.merge(labels, how="left")
        # A placeholder that is no slot has no words of its own, just like a zero.
        rebuilt["eligible"] = rebuilt.eligible.eq(True)
        rebuilt["form"] = rebuilt.form.where(rebuilt.eligible, "zero")
        mentions = pd.concat([own, rebuilt]).merge(referents, how="left")
        tokens = pd.concat([corpus.tokens, tokens])
        return replace(corpus, mentions=mentions, tokens=tokens, supplement=Supplement())

    def _rebuild(self, mentions: pd.DataFrame, written: set[str]) -> tuple[pd.DataFrame, ...]:
        rows = mentions.merge(self._rows())
        known = set(rows.referent)
        tokens, spans = [], []
        for doc, own in rows[~rows.doc.isin(written)].groupby("doc", sort=False):
            words, places = _document(own, known)
            plain = [_QUOTES.get(word, word) for word in words]
            tokens.append(pd.DataFrame({"doc": doc, "word": plain, "space": spaces(words)}))
            spans += [{"doc": doc, **place} for place in places]
        placed = pd.DataFrame(spans, columns=["doc", "chain", "mention", "start", "end", "closed"])
        # A referent without a slot of its own is known only by its placeholder.
        referents = pd.concat([rows, placed.assign(referent=placed.chain)])
        referents = referents.drop_duplicates(["doc", "chain"])
        referents = referents.filter(["doc", "chain", "referent", "gender", "number"])
        text = pd.concat(tokens, ignore_index=True) if tokens else pd.DataFrame()
        return text, placed, referents.assign(referent=referents.referent.map(_name))

    def _rows(self) -> pd.DataFrame:
        """`mention`, `referent`, `before` and `after`, and what else the corpus's files give."""
        if self.corpus == "wsj":
            parts = [(self.training if s == "train" else self.source, s) for s in self.splits]
            return pd.concat(_json_rows(source.fetch(), split) for source, split in parts if source)
        (data,) = (self.source.fetch() / _DATA).glob(f"*_{self.corpus}_*")
        files = {"mention": "ref_id", "referent": "referent"}
        files |= {"before": "pre_context", "after": "post_context"}
        files |= {"expression": "ref_content"} if self.corpus == "neg" else {}
        rows = pd.concat(
            pd.DataFrame({k: _lines(data / split / f"{file}.txt") for k, file in files.items()})
            for split in SPLITS
        )
        if self.corpus == "neg":
            rows["mention"] = rows.mention.str.replace("__", ".")
        return rows.assign(before=rows.before.map(_words), after=rows.after.map(_words))


def _json_rows(release: Path, split: str) -> pd.DataFrame:
    path = release / _DATA / f"wsj_conll_split/{split}.json"
    rows = pd.DataFrame(json.loads(path.read_bytes()))
    names = {"entity": "referent", "pre_context": "before", "pos_context": "after"}
    gender = rows.gender.where(rows.gender.isin(["male", "female"]))
    renamed = rows[list(names)].rename(columns=names)
    renamed["has_comma"] = ["," in words for words in rows.refex]
    return renamed.assign(mention=unique_ids(rows.id), gender=gender, number=rows.plurality)


def _lines(path: Path) -> list[str]:
    return path.read_bytes().decode().split("\n")[:-1]


def _words(context: str) -> Words:
    repaired = _GROUP_ID.sub("the group", context).replace("` `", "``")
    return repaired.removeprefix("eos ").removesuffix("eos").split()


def _name(referent: str) -> str:
    """Article titles end in a bracketed hint, and keep the hex digits of escaped letters."""
    title = re.sub(r"_\(\w+\)$", "", referent)
    return unquote(re.sub("(C[3-5])([89AB][0-9A-F])", r"%\1%\2", title)).replace("_", " ")


def _document(rows: pd.DataFrame, known: set[str]) -> tuple[Words, list[dict[str, Any]]]:
    """One document's words, and the span and chain of each of its placeholders."""
    chains = dict(zip(rows.referent, rows.chain, strict=True))
    name_in = _placeholder_reader(chains, known)
    windows = list(zip(rows.before, rows.after, strict=True))
    text, places = stitch(windows, lambda word: name_in(word) is not None)

    slots: dict[int, list[dict[str, Any]]] = {}
    for place, row in zip(places, rows.to_dict("records"), strict=True):
        slots.setdefault(place, []).append(row)
    # A garbled name means the chain of the slots where it stands; failing that, the main one.
    garbled = {name_in(text[place]): there[0]["chain"] for place, there in slots.items()}
    main = Counter(rows.chain).most_common(1)[0][0]

    words: Words = []
    spans: list[dict[str, Any]] = []
    for place, word in enumerate(text):
        if place in slots:
            _add_slots(slots[place], words, spans)
        elif name := name_in(word):
            chain = chains.get(word) or garbled.get(name) or (word if name == word else main)
            span = {"chain": chain, "start": len(words), "end": len(words)}
            spans.append({"mention": f"{rows.doc.iloc[0]} @{place}", **span})
        else:
            words.append(word)
    for span in spans:
        has_comma = span.pop("has_comma", False) or "," in words[span["start"] : span["end"]]
        span["closed"] = has_comma and words[span["end"] : span["end"] + 1] == [","]
    return words, spans


def _placeholder_reader(own: dict[str, str], known: set[str]) -> Callable[[str], str | None]:
    """In NEG most placeholders are garbled: another document's name, between stray digits."""

    def name_in(word: str) -> str | None:
        bare = word.strip(string.digits)
        if word in own or word == SLOT:
            return word
        if bare != word and bare in known:
            return bare
        return word if "_" in word.strip("_") else None

    return name_in


def _add_slots(rows: list[dict[str, Any]], words: Words, spans: list[dict[str, Any]]) -> None:
    """NEG writes a nested mention before the one that holds it: "his", then "his father"."""
    expression = re.findall(r"['’]s\b|\w+|\S", rows[0].get("expression", "_"))
    start, inner = len(words), []
    for span in reversed(spans):
        own = words[span["start"] : span["end"]]
        if span["end"] < start or span["chain"] == rows[0]["chain"]:
            break
        if span["start"] >= start:  # a zero, or nested in the last one found
            continue
        found = [at for at in range(len(expression)) if expression[at : at + len(own)] == own]
        if not found or len(own) == len(expression):
            break
        inner.append((span["start"], found[0]))
        start = span["start"]
    for old, offset in inner:
        for span in [s for s in spans if s["start"] >= old and not s.get("moved")]:
            shift = start + offset - old
            span |= {"start": span["start"] + shift, "end": span["end"] + shift, "moved": True}
    for span in spans:
        span.pop("moved", None)
    words[start:] = expression
    place = {"start": start, "end": len(words), "has_comma": rows[0].get("has_comma", False)}
    spans += [{"mention": row["mention"], "chain": row["chain"], **place} for row in rows]
