"""`reglib check`: what was read, what looks wrong, what was left out, and what can be run."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from reglib.corpus import SPLITS, Corpus
from reglib.display.text import by_reason
from reglib.distances import antecedents
from reglib.errors import ReglibError
from reglib.experiment.catalogue import MULTILINGUAL, WITH_TEXT, FineTuning, is_english
from reglib.experiment.extensions import OWN_SYSTEMS
from reglib.experiment.jobs import named_job
from reglib.features import FEATURES, GREC_SYSTEMS, feature_sets, left_out
from reglib.features.datasets import datasets
from reglib.features.leaks import ANY_ROLE, telling_values
from reglib.features.slots import all_metrics
from reglib.features.user_metrics import own_metrics
from reglib.forms import basic_forms
from reglib.readers import files_of, sources_of
from reglib.readers.audit import audited
from reglib.readers.formats.answers import IDS
from reglib.readers.formats.files import TABLE, Files
from reglib.readers.formats.spreadsheet import Renaming, renaming
from reglib.readers.formats.table import COLUMNS, mention_rows
from reglib.recency import unavailable
from reglib.systems import SYSTEMS
from reglib.tools.cli.arguments import experiment_of, extend

_LISTED = 10


def check(arguments: Namespace) -> None:
    extend(arguments)
    if found := experiment_of(arguments, given := arguments.corpus):
        answers, remarks = found
        return _print({"Read": _design(answers), "Warnings": iter(remarks), **_typed(answers)})
    # Read past the first fault, so that one check names them all.
    reading = (arguments.features, True, arguments.forms, arguments.columns, arguments.parser)
    corpus, remarks = audited(given, *reading, arguments.rename)
    files, as_published = None if sources_of(given) else files_of(given), arguments.as_published
    for remark in files.notes if files else ():
        print(f"Note: {remark}.", file=sys.stderr)
    lacking = unavailable(corpus, as_published=as_published) | own_metrics(corpus)[1]
    sections = {
        "Read": _read(corpus, files),
        "Warnings": iter(remarks),
        **({} if corpus.tokens is None else {"Commonest words of each form": _words(corpus)}),
        **(_typed(corpus.answers) if files and corpus.answers is not None else {}),
        "Left out": _left_out(corpus, files, renaming(arguments.rename)),
        "Metrics": _available(list(all_metrics()), lacking),
        "Systems": _systems(corpus, as_published),
        "Values that nearly decide the form": _telling(corpus, as_published),
    }
    _print(sections)
    if corpus.skipped and not arguments.skip_malformed:
        fault = corpus.skipped[0].rstrip(".")
        raise ReglibError(f"{fault}. Mend what is malformed, or add --skip-malformed")


def _print(sections: Mapping[str, Iterator[str]]) -> None:
    indented = ("\n  ".join([k, *(list(lines) or ["nothing"])]) for k, lines in sections.items())
    print("\n\n".join(indented), flush=True)


def _design(answers: pd.DataFrame) -> Iterator[str]:
    """An experiment's size, its forms, and what each further column holds."""
    sizes = [f"{name}s: {ids.nunique():,}" for name, ids in answers.filter(IDS).items()]
    yield "; ".join([f"answers: {len(answers):,}", *sizes])
    for name, column in answers.drop(columns=[*IDS, "answer", "basic"], errors="ignore").items():
        if column.dtype == float:
            yield f"{name}: numbers from {column.min():g} to {column.max():g}"
        elif len(counts := column.value_counts().sort_index()) > _LISTED:
            yield f"{name}: {len(counts):,} different values"
        elif len(counts):
            yield f"{name}: " + ", ".join(f"{value} ({n:,})" for value, n in counts.items())


def _typed(answers: pd.DataFrame) -> dict[str, Iterator[str]]:
    """The section with each different answer that was typed, if any was."""
    if "answer" not in answers:
        return {}
    outside = (answers.basic + ", left out").fillna("unclear, left out")
    forms = answers.form.astype("str").fillna(outside)
    counts = answers.groupby([forms, "answer"]).size().rename("n").reset_index()
    counts = counts.sort_values(["form", "n"], ascending=[True, False], kind="stable")
    width = forms.str.len().max()
    lines = (f"{form:{width}}  {n:5,}  {text!r}" for form, text, n in counts.to_numpy())
    return {"Each answer's form and count": lines}


def _read(corpus: Corpus, files: Files | None) -> Iterator[str]:
    mentions, slots = corpus.mentions, corpus.mentions[corpus.mentions.eligible]
    if files:
        yield f"format: {files.format.name}; files: {len(files.chosen):,}"
    words = "" if corpus.tokens is None else f"; tokens: {len(corpus.tokens):,}"
    yield f"documents: {mentions.doc.nunique():,}; mentions: {len(mentions):,}{words}"
    counts = ", ".join(f"{form} {(slots.form == form).sum():,}" for form in corpus.forms)
    yield f"slots to predict: {len(slots):,} ({counts})"
    if corpus.extra is not None:
        kinds = corpus.extra.dtypes.eq(float).map({True: "numbers", False: "categories"})
        yield f"your features: {', '.join(f'{name} ({kind})' for name, kind in kinds.items())}"


def _words(corpus: Corpus) -> Iterator[str]:
    """A treebank's heads and their tags, or else whole expressions. A misreading shows in them."""
    assert corpus.tokens is not None
    tokens, mentions = corpus.tokens, corpus.mentions
    tokens = tokens.assign(word=tokens.part.fillna(tokens.word)) if "part" in tokens else tokens
    mentions = mentions[mentions.doc.isin(tokens.doc.unique()) & (mentions.end > mentions.start)]
    firsts = tokens.doc.drop_duplicates()
    offsets = mentions.doc.map(dict(zip(firsts, firsts.index, strict=True)))
    if "head_at" in mentions:
        at = (offsets + mentions.head_at).dropna().astype(int)
        heads = tokens.loc[at].set_axis(at.index)
        shown = {"heads": heads.word.str.lower()} | ({"tags": heads.pos} if "pos" in heads else {})
    else:
        words, spans = (
            tokens.word.tolist(),
            zip(offsets + mentions.start, offsets + mentions.end, strict=True),
        )
        shown = {
            "words": pd.Series([" ".join(words[a:b]).lower() for a, b in spans], mentions.index)
        }
    for form in (*corpus.forms, "other"):
        yield f"{form}: {(corpus.mentions.form == form).sum():,} mentions"
        for what, values in shown.items():
            if len(counts := values[mentions.form == form].value_counts().head(8)):
                yield f"  {what}: " + ", ".join(f"{value} ({n:,})" for value, n in counts.items())


def _left_out(corpus: Corpus, files: Files | None, rename: Renaming) -> Iterator[str]:
    yield from (f"malformed: {fault}" for fault in corpus.skipped)
    if files and (ignored := files.ignored):
        more = f" and {len(ignored) - _LISTED:,} more" if len(ignored) > _LISTED else ""
        names = ", ".join(Path(file).name for file in ignored[:_LISTED])
        yield f"other files: {names}{more}"
    if files and files.format is TABLE:
        used = {*COLUMNS, *(() if corpus.extra is None else corpus.extra)}
        used |= set(() if corpus.answers is None else corpus.answers)
        with suppress(ReglibError):  # then the file is among the malformed
            if unused := [c for c in mention_rows(files.chosen[0], (), rename) if c not in used]:
                yield f"columns that are not used (see --features): {', '.join(unused)}"
    rest = corpus.mentions.assign(alone=~corpus.mentions.duplicated(["doc", "chain"], keep=False))
    rest = rest[~rest.eligible]
    formed, zero = rest.form.isin(corpus.forms), basic_forms(rest) == "zero"
    reasons = {
        "zeros, which have no form to predict": zero & ~formed,
        "zeros that are not in the third person": zero & formed & ~rest.alone,
        "mentions that are no third-person pronoun, name or description": rest.form == "other",
        "mentions of a form outside the set": ~formed & ~zero & (rest.form != "other"),
        "mentions that are alone in their chain": formed & rest.alone,
        "appositions, predicatives, parts of compounds, or marked as not eligible": formed
        & ~rest.alone
        & ~zero,
    }
    yield from (f"{why}: {rows.sum():,}" for why, rows in reasons.items() if rows.any())
    if len(rest):
        yield "(such mentions are not predicted, but still count as antecedents)"


def _telling(corpus: Corpus, as_published: bool) -> Iterator[str]:
    """Those of the user's features, and then the surest value of each built-in one."""
    if (slots := corpus.mentions[corpus.mentions.eligible]).empty:
        return
    at_least, own = min(40, max(8, len(slots) // 8)), []
    if corpus.extra is not None:
        X = corpus.extra.loc[slots.index]
        hits = telling_values(X.combine_first(slots.filter(["role"])), slots.form, at_least)
        own.append(hits[hits.feature.isin(X.columns)])
    sets = feature_sets(replace(corpus, extra=None), as_published=as_published)
    X = pd.concat([sets[name] for name in (*GREC_SYSTEMS, "no-gold")], axis=1)
    # A first mention is hardly ever a pronoun, and many values mark one.
    later = antecedents(corpus).subsequent[slots.index].to_numpy()
    hits = telling_values(X.loc[later, ~X.columns.duplicated()], slots.form[later], at_least)
    hits = hits.sort_values(["share", "slots"], ascending=False).drop_duplicates("feature")
    for hit in (shown := pd.concat([*own, hits[: 2 * _LISTED]])).itertuples():
        among = "" if hit.role == ANY_ROLE else f" with the role {hit.role}"
        form = hit.form if hit.form in ("full", "reduced") else f"a {hit.form}"
        yield f"{hit.feature} = {hit.value}: {hit.share:.0%} of {hit.slots:,} slots{among} are {form}"
    if len(shown):
        yield "(syntax and distance do that too; it is a leak if the value was read off the expression)"


def _systems(corpus: Corpus, as_published: bool) -> Iterator[str]:
    try:
        sets = datasets(corpus, as_published=as_published)
    except ReglibError as error:
        yield f"none can be trained: {error}"
        return
    split, features = sets["union"].split, sets["union"].X.columns
    yield "slots by split: " + ", ".join(f"{name} {(split == name).sum():,}" for name in SPLITS)
    missing = {}
    for name in (*SYSTEMS, *OWN_SYSTEMS):
        try:
            named_job(corpus, name, 0, FineTuning(), lambda: sets).look_up()
        except ReglibError as error:
            missing[name] = str(error)
    if not corpus.has_text:
        missing |= dict.fromkeys(WITH_TEXT, corpus.why_not("tokens"))
    yield from _available([*SYSTEMS, *WITH_TEXT, *OWN_SYSTEMS], missing)
    yield f"features: {len(features)}"
    yield from _because(left_out(corpus, features))
    if english := [name for name in features if name in FEATURES and FEATURES[name].english]:
        yield f"for English only: {', '.join(english)}"
    if not is_english(corpus):
        models = ", ".join(f"{name} is {model}" for name, model in MULTILINGUAL.items())
        yield f"the text is not English, so {models}"


def _available(names: list[str], missing: Mapping[str, str]) -> Iterator[str]:
    yield f"available: {', '.join(name for name in names if name not in missing) or 'none'}"
    yield from _because(missing)


def _because(missing: Mapping[str, str]) -> Iterator[str]:
    for why, names in by_reason(missing).items():
        yield f"not available, because {why}: {', '.join(names)}"
