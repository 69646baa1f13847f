"""The XML of GREC-2.0, which marks paragraphs and the mentions of an article's subject."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from reglib.readers.documents import Document

FORM_NAMES = {"common": "description", "empty": "zero"}
ROLE_NAMES = {"np-subj": "subject", "np-obj": "object", "subj-det": "possessive"}

Words = list[tuple[str, bool]]  # each word, and whether a space follows it


def read_grec(path: Path) -> Document:
    """Read one article. The DTD that it names is not fetched."""
    text = ElementTree.parse(path).getroot()
    document = Document(text.attrib["ID"], str(path))
    sentences = 0
    for number, paragraph in enumerate(text.iter("PARAGRAPH"), 1):
        units = list(_units(paragraph))
        for (words, ref), opens_sentence in zip(units, _sentence_starts(units), strict=True):
            sentences += opens_sentence
            start = len(document.tokens)
            document.tokens += [(*word, sentences, number) for word in words]
            if ref is not None:
                chosen = ref.findall("REFEX")[0]
                form = chosen.attrib["REG08-TYPE"]
                reflexive = len(words) == 1 and words[0][0].endswith(("self", "selves"))
                document.mentions.append(
                    {
                        "mention": ref.attrib["ID"].replace(".", "__"),
                        "chain": document.id,
                        "form": FORM_NAMES.get(form, form),
                        "role": ROLE_NAMES[ref.attrib["SYNCAT"]],
                        "forced": chosen.get("HEAD") == "rel-pron" or reflexive,
                        "semcat": ref.attrib["SEMCAT"],
                        "sentence": sentences,
                        "paragraph": number,
                        "start": start,
                        "end": len(document.tokens),
                    }
                )
    return document


def _units(paragraph: Element) -> Iterator[tuple[Words, Element | None]]:
    """Each mention whole, and each other word alone. ALT-REFEX holds candidates, not text."""
    yield from (([word], None) for word in _words(paragraph.text))
    for ref in paragraph:
        chosen = ref.findall("REFEX")[0]
        words = [] if chosen.get("REG08-TYPE") == "empty" else _words(chosen.text)
        if words:  # the line break after </REF> is layout, not a space of the text
            words[-1] = (words[-1][0], (ref.tail or "").lstrip("\n").startswith(" "))
        yield words, ref
        yield from (([word], None) for word in _words(ref.tail))


def _words(text: str | None) -> Words:
    tokens = _english().tokenizer(" ".join((text or "").split()))
    spaced_end = (text or "")[-1:].isspace()
    return [
        (t.text, bool(t.whitespace_) or (spaced_end and t.i == len(tokens) - 1)) for t in tokens
    ]


def _sentence_starts(units: list[tuple[Words, Element | None]]) -> list[bool]:
    """Mentions are masked, so that their own words cannot move a sentence boundary."""
    from spacy.tokens import Doc

    masked = [words[0][0] if ref is None else "X" for words, ref in units]
    return [bool(token.is_sent_start) for token in _english()(Doc(_english().vocab, words=masked))]


@cache
def _english() -> Any:
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    return pipeline
