"""Each language's exceptions to the general rules. The files are described in book/languages.md."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import regex
from udapi.core.node import Node

from reglib.disk.paths import bundled
from reglib.errors import ReglibError

FOLDER = Path("data", "languages")
_LISTS = ("pronouns", "others", "demonstratives", "definite", "indefinite")
_WORDS = (*_LISTS, "possessive")  # for the last, no list is not the same as an empty one
_TABLES = ("tags", "roles", "relations", "raised")
_SAMPLE = 5000  # words, from the start of a text
_PLAIN = 40  # different words, among which a language's `frequent` ones should turn up
_SHARE = 0.04  # of a text's words, which the `frequent` ones must make up


@dataclass(frozen=True)
class Language:
    entries: dict[str, Any] = field(default_factory=dict)

    def lists(self, name: str, word: Node) -> bool:
        """Whether that list has the word, or its lemma's first morpheme."""
        spellings = {word.form.lower().strip("-"), (word.lemma or "").lower().partition("+")[0]}
        return not spellings.isdisjoint(self.entries.get(name, ()))

    def by_tag(self, name: str, word: Node) -> str | None:
        """What that table gives for the first pattern that matches the word's XPOS."""
        table = self.entries.get(name, {})
        return next((table[key] for key in table if re.fullmatch(key, word.xpos or "")), None)


def languages() -> dict[str, dict[str, Any]]:
    """The shipped files by their language code, with what those in the current folder add."""
    found: dict[str, dict[str, Any]] = {}
    for path in (p for f in (bundled(*FOLDER.parts), FOLDER) for p in sorted(f.glob("*.toml"))):
        old, new = found.get(path.stem.lower(), {}), _read(path)
        moved = {word for name in ("pronouns", "others") for word in new.get(name, ())}
        for name in (name for name in _WORDS if name in _LISTS or name in new):
            kept = set(old.get(name, ())) - (moved if name in ("pronouns", "others") else set())
            new[name] = sorted(kept | set(new.get(name, ())))
        for name in _TABLES:
            new[name] = new.get(name, {}) | old.get(name, {}) | new.get(name, {})
        found[path.stem.lower()] = old | new
    return found


def language_of(path: Path, words: Sequence[str]) -> Language:
    """The language whose code starts the file's name, as in UD, or else that of its words."""
    known, named = languages(), re.split("[-_.]", path.name.lower())[0]
    found = language_code(words)
    if named in known and known[named].get("frequent") and found not in ("", named):
        own, other = (_frequent(words, known[code]) for code in (named, found))
        if len(other) >= 3 and other.total() > 4 * own.total():
            raise ReglibError(
                f"{path}: its name starts with the language code {named}, but its words look like "
                f"{found} ({', '.join(list(other)[:3])}). Start the name with the text's own code"
            )
    return Language(known.get(named if named in known else found, {}))


def language_code(words: Sequence[str]) -> str:
    """The code of the language whose `frequent` words are common in a text, or "" if none is."""
    hits = {code: _frequent(words, own).total() for code, own in languages().items()}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] > _SHARE * min(len(words), _SAMPLE) else ""


def other_language(words: Sequence[str], code: str) -> str | None:
    """What shows that a text is plainly not in the language with this code, if anything does.

    It can miss a short text, or a language that has no file.
    """
    known, words = languages(), [word.strip('.,;:!?"“”') for word in words[:_SAMPLE]]
    common = [word for word in words if not word.istitle()]  # "Los Angeles" is no sign of Spanish
    counts = {other: _frequent(common, known[other]) for other in known if other != code}
    best = max(counts, key=lambda other: counts[other].total())
    pattern, own = (
        known.get(code, {}).get("frequent"),
        _frequent(words, known.get(code, {})).total(),
    )
    enough = 2 * own if pattern else 0.12 * len(words)
    if len(counts[best]) >= 3 and counts[best].total() > enough:
        return f"its words look like {best}"
    letters = regex.findall(r"\p{L}", "".join(words))
    latin = len(regex.findall(r"\p{Latin}", "".join(letters)))
    other_script = regex.search(r"\p{Latin}", pattern or "") and 2 * latin < len(letters)
    lacks_words = pattern and len(set(common)) >= _PLAIN and own < len(common) / 50
    return "its words are in another language" if other_script or lacks_words else None


def _frequent(words: Sequence[str], entries: dict[str, Any]) -> Counter[str]:
    """The counts of a language's `frequent` words at the start of a text."""
    sample = Counter(word.lower() for word in words[:_SAMPLE])
    pattern = re.compile(entries.get("frequent", ""))
    return Counter({word: count for word, count in sample.items() if pattern.fullmatch(word)})


def _read(path: Path) -> dict[str, Any]:
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        kinds = {"frequent": str} | dict.fromkeys(_WORDS, list) | dict.fromkeys(_TABLES, dict)
        for key, value in entries.items():
            if key not in kinds:
                raise ValueError(f"unknown key {key!r}; accepted: {', '.join(kinds)}")
            if not isinstance(value, kinds[key]):
                raise ValueError(f"{key} should be a {kinds[key].__name__}")
        for pattern in (
            entries.get("frequent", ""),
            *(p for t in _TABLES for p in entries.get(t, ())),
        ):
            re.compile(pattern)
    except (ValueError, re.error) as error:
        raise ReglibError(f"cannot read the language file {path}: {error}") from error
    return entries | {k: [str(w).lower() for w in entries[k]] for k in _WORDS if k in entries}
