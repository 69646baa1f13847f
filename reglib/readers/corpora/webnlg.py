"""The enriched WebNLG: short texts in which crowd workers put DBpedia's facts into words."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import pandas as pd
from rapidfuzz import fuzz

from reglib.corpus import Corpus
from reglib.readers.documents import Document, join, spaces
from reglib.readers.entities import form_of, name_of, squeezed
from reglib.readers.formats.grec import parse_xml
from reglib.readers.sources import Source
from reglib.splits import GROUP

PARTS = ("seen", "unseen")
OUTPUTS = {
    "published-onlynames": "onlynames/results/onlynames_{}.json",
    "published-attention-acl": "attention_acl/results/test_1_{}",
    "published-attention-copy": "attention/results/test_1_{}",
    "published-profilereg": "profilereg/results/preds_{}.txt",
}
_TAG = re.compile(r"(?:AGENT|PATIENT|BRIDGE)-\d+")


def read_webnlg(texts: Source, release: Source) -> Corpus:
    """A document is one worker's text, and a chain's id is its entity's.

    Every reference is a slot, even if it is alone in its chain.
    The texts of one entry share a `doc_group`. Each released test reference has its `part`, seen or
    unseen, and its `line` in the systems' output.
    """
    folder, facts = texts.fetch(), release.fetch() / "data" / "v1.5"
    files = [folder / path for path in texts.files]
    corpus = join("webnlg", (text for file in files for text in _texts(file)))
    mentions = corpus.mentions
    types, genders = (_json(facts / f"{name}.json") for name in ("entity_types", "gender"))
    mentions["semcat"] = mentions.chain.map(types).fillna("other").str.lower()
    mentions["gender"] = mentions.chain.map(genders).fillna("neutral")
    mentions["eligible"] = mentions["free"] = mentions.form != "other"
    released = {part: _json(facts / f"test_{part}.json") for part in PARTS}
    places = _matched(mentions[mentions.split == "test"], released)
    mentions = mentions.drop(columns=["said", "ahead", "behind", "closed"]).join(places)
    lacks = {"role": "its texts have no syntax", "paragraphs": "each of its texts is one paragraph"}
    return Corpus("webnlg", mentions, corpus.tokens, lacks=lacks)


def released_words(corpus: Corpus, release: Source, system: str) -> pd.DataFrame:
    """One of `OUTPUTS`, as `mention` and `words`."""
    tables = []
    for part, rows in corpus.mentions.groupby("part"):
        path = release.fetch() / "eval" / "data" / OUTPUTS[system].format(part)
        lines = _json(path) if path.suffix == ".json" else path.read_text("utf-8").split("\n")
        tables.append(rows[["mention"]].assign(words=[lines[line] for line in rows.line]))
    return pd.concat(tables).sort_index()


def _json(path: Path) -> dict:
    return json.loads(path.read_bytes())


def _id(entity: str) -> str:
    """The release has an underscore for every space, and the texts do not."""
    return "_".join(entity.split())


def _unmarked(text: str | None) -> str:
    """The annotators put @ between two references that touch."""
    return (text or "").replace("@", "")


def _texts(path: Path) -> Iterator[Document]:
    split = path.parent.parent.name
    for entry in parse_xml(path).iter("entry"):
        group = "-".join([split, *(entry.attrib[name] for name in ("category", "size", "eid"))])
        pairs = ((item.text or "").partition(" | ") for item in entry.iter("entity"))
        entities = {tag.strip(): _id(entity) for tag, _, entity in pairs}
        labels = {"split": split, "genre": entry.attrib["category"], GROUP: group}
        for text in entry.findall("lex"):
            if text.find("references/reference") is not None:
                document = Document(f"{group}-{text.attrib['lid']}", str(path), labels=labels)
                _fill(document, text, entities)
                yield document


def _fill(document: Document, text: Element, entities: dict[str, str]) -> None:
    """Put the references into the template. A tag whose words were lost is a mention, but no slot."""
    spaced = re.sub(rf"[()]|{_TAG.pattern}", r" \g<0> ", _unmarked(text.findtext("template")))
    given = _aligned(template := spaced.split(), text)
    plain = [entities.get(token, token).lower() for token in template]
    words: list[str] = []
    sentences = [1]
    for at, token in enumerate(template):
        start = len(words)
        if at in given:
            entity, said = _id(given[at].attrib["entity"]), _unmarked(given[at].text)
            words += said.split()
            context = {"behind": " ".join(plain[:at]), "ahead": " ".join(plain[at + 1 :])}
            place = (sentences[-1], None, start, len(words))
            document.add(entity, form_of(said, entity), None, place, said=squeezed(said), **context)
        elif token in entities:
            words += name_of(entities[token]).split()
            document.add(entities[token], "other", None, (sentences[-1], None, start, len(words)))
        else:
            words.append(token)
        sentences += [sentences[-1]] * (len(words) - start)
        sentences[-1] += token in (".", "!", "?")
    places = zip(words, spaces(words), sentences, strict=False)
    document.tokens = [(*place, None) for place in places]


def _aligned(template: list[str], text: Element) -> dict[int, Element]:
    """Each reference under the place of its tag. Its number is trusted only if that tag is there."""
    tags = [at for at, token in enumerate(template) if _TAG.fullmatch(token)]
    found: dict[int, Element] = {}
    for reference in text.iter("reference"):
        own, number = _TAG.findall(reference.attrib["tag"])[:1], int(reference.attrib["number"])
        free = [at for at in tags if template[at] in own and at > max(found, default=-1)]
        numbered = [at for at in tags[number - 1 : number] if at in free]
        if free:
            found[(numbered or free)[0]] = reference
    return found


def _matched(mentions: pd.DataFrame, released: dict[str, dict]) -> pd.DataFrame:
    """Find each released reference, which has no id, by its category, entity, words and context."""
    unused: dict[tuple[str, ...], list] = {}
    for row in mentions[mentions.eligible].itertuples():
        unused.setdefault((row.genre, row.chain, row.said), []).append(row)
    offers = []
    for part, references in released.items():
        for line, one in enumerate(references):
            behind, ahead = (" ".join(one[f"{side}_context"]).lower() for side in ("pre", "pos"))
            said = squeezed("".join(one["refex"]))
            for row in unused[one["category"], one["entity"], said]:
                likeness = fuzz.ratio(ahead, row.ahead) + fuzz.ratio(behind, row.behind)
                offers.append((-likeness, part, line, row.Index))
    found: dict[int, tuple[str, int]] = {}
    placed = set()
    for _, part, line, index in sorted(offers):  # the likest pairs first
        if index not in found and (part, line) not in placed:
            found[index] = (part, line)
            placed.add((part, line))
    return pd.DataFrame.from_dict(found, "index", columns=["part", "line"]).astype(
        {"line": "Int64"}
    )
