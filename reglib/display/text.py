"""Computed prose. Text from a corpus stays text."""

import re
from collections.abc import Iterable, Mapping
from inspect import cleandoc, getsource, getsourcefile
from textwrap import dedent
from typing import Any

import pandas as pd
from IPython.display import Markdown, display

from reglib.cache.tracking import definition_state, note
from reglib.evaluation.estimates import ENDS, Estimate, written
from reglib.evaluation.labels import label

PAPER_NAMES = {
    name.lower(): name for name in ("UDel", "ICSI", "CNTS", "OSU", "IS-G", "BERT", "RoBERTa")
}
"""How the 2023 paper writes its systems. Pages keep these spellings for the authors' own runs."""


def say(text: str) -> None:
    """Show Markdown as a paragraph of the chapter."""
    display(Markdown(cleandoc(text)))


def source(*definitions: Any) -> None:
    """Show the library's own code of some functions or classes, so that page and library agree."""
    for definition in definitions:  # its comments and docstring are now part of the page
        place = f"{getsourcefile(definition)}::{definition.__name__}"
        note("definition", place, definition_state(place))
    code = "\n\n".join(dedent(getsource(definition)) for definition in definitions)
    display(Markdown(f"```python\n{code}```"))


def literal(text: object) -> str:
    """Escape a name or id for use inside `say`."""
    return re.sub(r"([\\`*_{}\[\]<>$|&#!~:@])", r"\\\1", " ".join(str(text).split()))


def not_available(corpus: str, reasons: Mapping[str, str]) -> None:
    """Say what a corpus cannot give, and why. Things with the same reason share a sentence."""
    for why, things in by_reason(reasons).items():
        say(f"For {named(corpus)} we leave out {listed(things)}, because {why}.")


def by_reason(reasons: Mapping[str, str]) -> dict[str, list[str]]:
    """Each reason, with the things that share it."""
    return {why: [what for what in reasons if reasons[what] == why] for why in reasons.values()}


def with_interval(score: pd.Series, style: str = ".1f", scale: float = 100) -> str:
    """Write any row with `value`, `low` and `high` as a `Score` writes itself."""
    return format(Estimate(scale * score[ENDS].astype(float)), style)


def points(share: float, style: str = ".1f") -> str:
    """Write a bare share or difference in points: 0.034 as "3.4", or with `style` "+.1f" as "+3.4"."""
    return written(100 * share, style)


def listed(items: Iterable[object]) -> str:
    """Write "a, b and c"."""
    *first, last = [*map(str, items)] or ["none"]
    return f"{', '.join(first)} and {last}" if first else last


def named(name: str) -> str:
    """A corpus's name, for use inside `say`."""
    return literal(label(name))


def as_factor(factor: float) -> str:
    """Write a Bayes factor briefly: 0.12, 324 or 5e9."""
    style = ".0f" if 10 <= factor < 1e4 else ".2g" if 1e-3 <= factor < 10 else ".0e"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{factor:{style}}")
