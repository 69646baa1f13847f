"""The inline markup of the sample corpus (format 1), described in book/your-own-text.md.

# doc: ferry
[Nora|nora name subject] missed the ferry.
[[Her|nora pronoun possessive] brother|tom description subject] waited.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from reglib.corpus import ALL_FORMS, SPLITS
from reglib.errors import ReglibError
from reglib.readers.documents import Document, read_lines

FORMAT = "1"
ROLES = ("subject", "object", "oblique", "possessive", "other")
HEADERS = ("doc", "genre", "split", "semcat", "format")

_HEADER = re.compile(r"#\s*(\w+)\s*[:=]\s*(.*)")
_PIECE = re.compile(
    r"""(?P<open>\[)
      | \|(?P<label>[^][|]*)\]
      | (?P<stray>[]|])
      | \\(?P<escaped>[][|#\\])
      | (?P<word>\d+(?:[.,]\d+)+ | ['’]s\b | \w+(?:(?:-|['’](?!s\b))\w+)* | \S)""",
    re.VERBOSE,
)


def read_markup(path: Path) -> Iterator[Document]:
    """The documents of one file. Text before any `# doc:` line is named after the file."""
    draft = _Draft(Document(path.stem, str(path)), named=False)
    for number, raw in enumerate(read_lines(path), 1):
        line, where = unicodedata.normalize("NFC", raw).strip(), f"{path}, line {number}"
        try:
            if not line:
                draft.paragraph_ended = True
            elif not line.startswith("#"):
                draft.add_sentence(line)
            elif header := _HEADER.fullmatch(line):
                key = _choice(header[1], HEADERS, "header")
                if not header[2]:
                    raise ValueError(f"'# {key}:' needs a value")
                if key != "doc":
                    draft.set(key, header[2])
                    continue
                if draft.named or draft.document.tokens:
                    yield draft.finish()
                elif draft.document.labels or draft.semcats:
                    raise ValueError("'# doc:' must come before the document's other headers")
                draft = _Draft(Document(header[2], where), named=True)
            elif any(piece["label"] is not None for piece in _PIECE.finditer(line)):
                raise ValueError(r"a comment holds a mention; start a sentence with \# instead")
        except ReglibError:
            raise
        except ValueError as error:
            raise ReglibError(f"{where}: {error}") from error
    if draft.document.tokens:
        yield draft.finish()


class _Draft:
    """A document while its lines are being read."""

    def __init__(self, document: Document, named: bool) -> None:
        self.document, self.named = document, named
        self.sentence, self.paragraph, self.paragraph_ended = 0, 0, True
        self.semcats: dict[str, str] = {}

    def set(self, key: str, value: str) -> None:
        if key == "format":
            _choice(value, [FORMAT], "format")
        elif key == "semcat":
            for pair in filter(None, map(str.strip, re.split("[,;]", value.casefold()))):
                chain, _, semcat = map(str.strip, pair.partition("="))
                if not semcat:
                    raise ValueError(f"{pair!r} should read chain=category")
                self.semcats[chain] = semcat
        elif key in self.document.labels:
            raise ValueError(f"a second '# {key}:' in one document; is a '# doc:' line missing?")
        else:
            self.document.labels[key] = _choice(value, SPLITS, key) if key == "split" else value

    def add_sentence(self, line: str) -> None:
        self.sentence += 1
        self.paragraph += self.paragraph_ended
        self.paragraph_ended = False
        tokens, unclosed = self.document.tokens, []
        for piece in _PIECE.finditer(line):
            spaced = not line[piece.end() : piece.end() + 1].strip()
            if piece["open"]:
                mention: dict[str, Any] = {"start": len(tokens)}
                unclosed.append(mention)
                self.document.mentions.append(mention)
            elif piece["label"] is not None and unclosed:
                mention = unclosed.pop()
                mention |= _labels(piece["label"], empty=mention["start"] == len(tokens))
                mention |= {"end": len(tokens)}
                mention |= {"sentence": self.sentence, "paragraph": self.paragraph}
                if mention["start"] < len(tokens):
                    tokens[-1] = (tokens[-1][0], spaced, self.sentence, self.paragraph)
            elif word := piece["word"] or piece["escaped"]:
                tokens.append((word, spaced, self.sentence, self.paragraph))
            else:
                raise ValueError(
                    f"unexpected {piece[0]!r} at column {piece.start() + 1}. A mention reads "
                    r"[words|chain form role]; write \[, \] and \| for the characters themselves"
                )
        if unclosed:
            raise ValueError("a '[' is not closed on its line (each sentence takes one line)")

    def finish(self) -> Document:
        document = self.document
        if unknown := self.semcats.keys() - {mention["chain"] for mention in document.mentions}:
            raise ReglibError(
                f"{document.origin}: '# semcat:' names {min(unknown)!r}, which is no chain "
                "of this document"
            )
        for mention in document.mentions:
            mention["semcat"] = self.semcats.get(mention["chain"])
        return document


def _labels(label: str, empty: bool) -> dict[str, str | None]:
    words = re.findall(r"[^\s,;]+", label.casefold())
    if len(words) not in (2, 3):
        raise ValueError(f"the label {label!r} should read 'chain form role' or 'chain form'")
    form = _choice(words[1], ALL_FORMS, "form")
    if empty != (form == "zero"):
        raise ValueError(f"in the mention {label!r}: a zero has no words, and every other form has")
    role = _choice(words[2], ROLES, "role") if len(words) == 3 else None
    return {"chain": words[0], "form": form, "role": role}


def _choice(value: str, accepted: Collection[str], what: str) -> str:
    if value.casefold() not in accepted:
        raise ValueError(f"unknown {what} {value!r}; accepted: {', '.join(accepted)}")
    return value.casefold()
