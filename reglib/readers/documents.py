"""What the readers of a user's files share: documents, and joining them into a corpus."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from reglib.corpus import FORMS, PHRASE_COLUMNS, TOKEN_COLUMNS, Corpus
from reglib.errors import ReglibError
from reglib.readers.limits import check_nesting

EXTRA = "feature:"  # in front of a mention's key that belongs in `Corpus.extra`


@dataclass
class Document:
    """One text as a reader builds it up.

    Tokens are (word, space after, sentence, paragraph). Mentions are rows of `Corpus.mentions` in
    text order; `eligible` there only says that the syntax allows a choice of form.
    """

    id: str
    origin: str
    tokens: list[tuple[str, bool, int, int | None]] = field(default_factory=list)
    mentions: list[dict[str, Any]] = field(default_factory=list)
    phrases: list[tuple[int, int]] = field(default_factory=list)
    tags: list[tuple[str | None, bool | None]] = field(default_factory=list)  # per token: pos, root
    labels: dict[str, str] = field(default_factory=dict)  # split, genre


@dataclass
class Malformed:
    """What a reader yields in place of a document that it cannot read."""

    message: str

    @classmethod
    def of(cls, document: str, fault: object) -> "Malformed":
        named = f"document {document!r}"
        return cls(str(fault) if named in str(fault) else f"{fault} ({named})")


def join(name: str, documents: Iterable[Document | Malformed], skip: bool = False) -> Corpus:
    """Make a corpus. A slot has one of the three forms, in a chain of two or more mentions."""
    origins: dict[str, str] = {}
    tokens: list[tuple[Any, ...]] = []
    phrases: list[tuple[Any, ...]] = []
    rows: list[dict[str, Any]] = []
    skipped = []
    for found in documents:
        document = _checked(found, origins)
        if isinstance(document, Malformed):
            if not skip:
                raise ReglibError(document.message)
            skipped.append(document.message)
            continue
        origins[document.id] = document.origin
        tags = document.tags or [(None, None)] * len(document.tokens)
        tokens += [(document.id, *a, *b) for a, b in zip(document.tokens, tags, strict=True)]
        phrases += [(document.id, *span) for span in document.phrases]
        rows += [
            {"doc": document.id, "mention": f"{document.id}:{number}", "eligible": True}
            | document.labels
            | mention
            for number, mention in enumerate(document.mentions, 1)
        ]
    if skipped and not rows:
        raise ReglibError(f"{skipped[0]}. No document of {name} can be read")
    mentions = pd.DataFrame(rows)
    if rows:
        in_chain = mentions.duplicated(["doc", "chain"], keep=False)
        mentions["eligible"] &= mentions.form.isin(FORMS) & in_chain
    extra = {c: c.removeprefix(EXTRA) for c in mentions.columns if c.startswith(EXTRA)}
    return Corpus(
        name,
        mentions.drop(columns=list(extra)),
        tokens=pd.DataFrame(tokens, columns=list(TOKEN_COLUMNS)) if tokens else None,
        phrases=pd.DataFrame(phrases, columns=list(PHRASE_COLUMNS)) if phrases else None,
        extra=mentions[list(extra)].rename(columns=extra).apply(_typed) if extra else None,
        skipped=skipped,
    )


def _checked(document: Document | Malformed, origins: dict[str, str]) -> Document | Malformed:
    if isinstance(document, Malformed):
        return document
    if document.id in origins:
        return Malformed(
            f"{document.origin}: the document id {document.id!r} is already used "
            f"({origins[document.id]})"
        )
    ends: list[int] = []
    try:
        for mention in document.mentions:
            if mention.get("end") is not None:
                ends = [end for end in ends if end > mention["start"]] + [mention["end"]]
                check_nesting(len(ends))
    except ValueError as error:
        return Malformed.of(document.id, f"{document.origin}: {error}")
    return document


def _typed(column: pd.Series) -> pd.Series:
    """Numbers if every filled cell is one, with a decimal point or comma; otherwise categories."""
    text = column.astype("str").replace("", None)
    known = text.mask(text.str.upper().isin(["NA", "NAN", "N/A", "-", "_"]))
    if known.dropna().str.fullmatch(r"[-+]?\d*[.,]?\d+([eE][-+]?\d{1,2})?").all():
        return known.str.replace(",", ".").astype(float)
    return text.str.casefold()
