"""Prose, tables and highlighted passages for notebooks. Text from a corpus stays text."""

import re
from collections import defaultdict
from collections.abc import Mapping
from html import escape
from inspect import cleandoc
from itertools import pairwise

import pandas as pd
from IPython.display import HTML, Markdown, display

from reglib.corpus import Corpus
from reglib.errors import ReglibError

FORM_COLOURS = {
    "pronoun": "#0072b2",
    "name": "#e69f00",
    "description": "#009e73",
    "zero": "#cc79a7",
    "other": "#999999",
}
# Colour is never the only cue.
_UNDERLINES = {"pronoun": "dotted", "name": "solid", "description": "double"}
_NO_MATH = "tex2jax_ignore mathjax_ignore"


def say(text: str) -> None:
    """Show Markdown as a paragraph of the chapter."""
    display(Markdown(cleandoc(text)))


def literal(text: object) -> str:
    """Escape a name or id for use inside `say`."""
    return re.sub(r"([\\`*_{}\[\]<>$|&#!~:@])", r"\\\1", " ".join(str(text).split()))


def not_available(corpus: str, reasons: Mapping[str, str]) -> None:
    """Say what a corpus cannot give, and why. Things with the same reason share a sentence."""
    grouped = defaultdict(list)
    for what, reason in reasons.items():
        grouped[reason].append(what)
    sentences = [
        f"{', '.join(things)}: not available, because {why}." for why, things in grouped.items()
    ]
    if sentences:
        say("\n".join(f"- **{literal(corpus)}**, {sentence}" for sentence in sentences))


def with_interval(score: pd.Series, style: str = ".1f", scale: float = 100) -> str:
    """Write `value`, `low` and `high` as "61.2 (60.1 to 62.3)"."""
    if pd.isna(score["value"]):
        return "–"
    style = style.replace(".", "z.")  # no minus sign on a rounded zero
    value, low, high = (
        f"{scale * score[part]:{style}}".replace("-", "−") for part in ("value", "low", "high")
    )
    return value if pd.isna(score["low"]) else f"{value} ({low} to {high})"


def as_factor(factor: float) -> str:
    """Write a Bayes factor briefly: 0.12, 324 or 5e9."""
    style = ".0f" if 10 <= factor < 1e4 else ".2g" if 1e-3 <= factor < 10 else ".0e"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{factor:{style}}")


def table(data: pd.DataFrame, caption: str, digits: int = 1) -> None:
    """Show a labelled table. Whole numbers stay whole, and a dash marks what is absent."""

    def cell(value: object) -> str:
        if pd.isna(value):
            return "–"
        if isinstance(value, float):
            return f"{value:z,.{digits}f}".replace("-", "−")
        return (
            f"{value:,}" if isinstance(value, int) and not isinstance(value, bool) else str(value)
        )

    text = data.astype(object).map(cell)
    html = text.to_html(border=0, index_names=False).replace(
        "<thead>", f"<caption>{escape(caption)}</caption>\n<thead>", 1
    )
    display(HTML(f'<div class="reg-table {_NO_MATH}">{html}</div>'))


def passage(corpus: Corpus, doc: str) -> None:
    """Show one document: each mention is coloured by its form and numbered by its chain."""
    if corpus.tokens is None:
        raise ReglibError(f"no passage of {corpus.name}, because {corpus.why_not('tokens')}")
    tokens = corpus.tokens[corpus.tokens.doc == doc]
    if tokens.empty:
        raise ReglibError(f"{corpus.name} has no text for a document {doc!r}")
    mentions = corpus.mentions[corpus.mentions.doc == doc]
    before, after = [""] * (len(tokens) + 1), [""] * len(tokens)
    for mention, chain in zip(
        mentions.itertuples(), mentions.chain.factorize()[0] + 1, strict=True
    ):
        before[mention.start] += _mark(mention.form)
        if mention.start == mention.end:
            before[mention.start] += f"∅<sub>{chain}</sub></span> "
        else:
            after[mention.end - 1] = f"<sub>{chain}</sub></span>" + after[mention.end - 1]
    words = pd.Series(
        f"{before[at]}{escape(token.word)}{after[at]}{' ' * token.space}"
        for at, token in enumerate(tokens.itertuples())
    )
    words.iloc[-1] += before[-1]
    paragraphs = (
        tokens.paragraph.fillna(0).to_numpy() if "paragraph" in tokens else [0] * len(words)
    )
    body = "".join(f"<p>{''.join(part)}</p>" for _, part in words.groupby(paragraphs))
    key = " ".join(f"{_mark(f)}{f}</span>" for f in FORM_COLOURS if f in set(mentions.form))
    legend = f'<p class="reg-key">{key} &nbsp;Mentions with one number share a referent.</p>'
    display(HTML(f'<div class="reg-passage {_NO_MATH}">{body}{legend}</div>'))


def concordance(corpus: Corpus, marked: pd.DataFrame, limit: int = 15, words: int = 9) -> None:
    """Show a system's errors in context, its most confident first. `marked` is from `with_gold`."""
    if corpus.tokens is None:
        raise ReglibError(f"no concordance of {corpus.name}, because {corpus.why_not('tokens')}")
    wrong = marked[marked.gold != marked.predicted]
    places = corpus.mentions.dropna(subset="start")[["mention", "start", "end"]]
    wrong = wrong.assign(sure=wrong.filter(regex="^p_").max(axis=1)).merge(places)
    rows = ""
    for slot in wrong.sort_values("sure", ascending=False, kind="stable")[:limit].itertuples():
        tokens = corpus.tokens[corpus.tokens.doc == slot.doc]
        text = (tokens.word + tokens.space.map({True: " ", False: ""})).map(escape).tolist()
        edges = pairwise([max(0, slot.start - words), slot.start, slot.end, slot.end + words])
        before, own, after = ("".join(text[a:b]) for a, b in edges)
        context = f"{before}{_mark(slot.gold)}{own.strip()}</span>{own[len(own.rstrip()) :]}{after}"
        cells = (escape(slot.mention), context, slot.gold, slot.predicted)
        rows += f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
    head = "".join(f"<th>{name}</th>" for name in ("slot", "in context", "written", "predicted"))
    caption = f"{min(limit, len(wrong))} of {len(wrong):,} errors in {escape(corpus.name)}"
    html = f"<table><caption>{caption}</caption><thead><tr>{head}</tr></thead><tbody>{rows}"
    display(HTML(f'<div class="reg-table reg-prose {_NO_MATH}">{html}</tbody></table></div>'))


def _mark(form: str) -> str:
    colour, line = FORM_COLOURS[form], _UNDERLINES.get(form, "dashed")
    style = f"background:{colour}2e;border-bottom:3px {line} {colour};padding:0 .15em"
    return f'<span title="{form}" style="{style}">'
