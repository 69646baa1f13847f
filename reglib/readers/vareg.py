"""VaREG, in which about twenty writers filled each slot (Castro Ferreira and colleagues, 2016)."""

from collections import Counter
from pathlib import Path

from reglib.corpus import FORMS, Corpus, form_named
from reglib.readers.documents import Document, join
from reglib.readers.grec import ROLE_NAMES, parse_xml, words_of
from reglib.sources import Source


def read_vareg(source: Source) -> Corpus:
    """`form` is the original author's; `writers_pronoun` and so on count the writers' choices."""
    folder = source.fetch()
    corpus = join("vareg", (_text(folder / path) for path in source.files))
    corpus.lacks["markables"] = (
        "only each text's topic is annotated, so no other mention intervenes"
    )
    return corpus


def _text(path: Path) -> Document:
    text = parse_xml(path)
    labels = {"genre": text.attrib["GENRE"], "split": "test"}
    document = Document(f"{text.attrib['GENRE']}-{text.attrib['ID']}", str(path), labels=labels)
    sentences = [
        (s, n) for n, p in enumerate(text.iter("PARAGRAPH"), 1) for s in p.iter("SENTENCE")
    ]
    for number, (sentence, paragraph) in enumerate(sentences, 1):
        for part in sentence:
            start, original = len(document.tokens), part.find("ORIGINAL-REFEX/REFEX")
            form = None if original is None else form_named(original.attrib["TYPE"])
            written = "" if form == "zero" else (part if original is None else original).text
            document.tokens += [
                (*word, number, paragraph) for word in words_of(f"{written or ''} ")
            ]
            if original is None:
                continue
            chosen = Counter(
                form_named(e.attrib["TYPE"]) for e in part.findall("PARTICIPANTS-REFEX/*")
            )
            counts = {f"writers_{name}": chosen.pop(name, 0) for name in FORMS}
            document.mentions.append(
                {
                    "chain": document.id,
                    "form": form,
                    "role": ROLE_NAMES[part.attrib["SYNCAT"]],
                    "semcat": "person" if text.get("TOPIC-ANIMACY") == "animate" else "inanimate",
                    "sentence": number,
                    "paragraph": paragraph,
                    "start": start,
                    "end": len(document.tokens),
                    **counts,
                    "writers_other": chosen.total(),
                }
            )
    return document
