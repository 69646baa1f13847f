"""What the readers of running text share: reading a file, and joining documents into a corpus."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from reglib.corpus import FORMS, PHRASE_COLUMNS, TOKEN_COLUMNS, Corpus
from reglib.errors import ReglibError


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


def read_lines(path: Path) -> list[str]:
    """The lines of a UTF-8 file."""
    try:
        return path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise ReglibError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def join(name: str, documents: Iterable[Document]) -> Corpus:
    """Make a corpus. A slot has one of the three forms, in a chain of two or more mentions."""
    origins: dict[str, str] = {}
    tokens: list[tuple[Any, ...]] = []
    phrases: list[tuple[Any, ...]] = []
    rows: list[dict[str, Any]] = []
    for document in documents:
        if document.id in origins:
            raise ReglibError(
                f"{document.origin}: the document id {document.id!r} is already used "
                f"({origins[document.id]})"
            )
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
    mentions = pd.DataFrame(rows)
    if rows:
        in_chain = mentions.duplicated(["doc", "chain"], keep=False)
        mentions["eligible"] &= mentions.form.isin(FORMS) & in_chain
    return Corpus(
        name,
        mentions,
        tokens=pd.DataFrame(tokens, columns=list(TOKEN_COLUMNS)) if tokens else None,
        phrases=pd.DataFrame(phrases, columns=list(PHRASE_COLUMNS)) if phrases else None,
    )
