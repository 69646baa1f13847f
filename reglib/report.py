"""`reglib check`: what was read, what was left out, and what can be run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from reglib.corpus import FORMS, SPLITS, Corpus
from reglib.errors import ReglibError
from reglib.experiment import COMBINATIONS
from reglib.features import FEATURES, feature_sets, left_out
from reglib.language_models import MODELS
from reglib.readers import files_of, sources_of
from reglib.recency import METRICS, unavailable
from reglib.splits import standard_split
from reglib.systems import SYSTEMS

_LISTED = 10


def report(corpus: Corpus, given: str) -> str:
    """`given` is the name or path that the corpus was loaded from."""
    sections = {
        "Read": _read(corpus, given),
        "Left out": _left_out(corpus, given),
        "Metrics": _available(list(METRICS), unavailable(corpus)),
        "Systems": _systems(corpus),
    }
    return "\n".join(
        f"{title}\n" + "".join(f"  {line}\n" for line in list(lines) or ["nothing"])
        for title, lines in sections.items()
    )


def _read(corpus: Corpus, given: str) -> Iterator[str]:
    mentions, slots = corpus.mentions, corpus.mentions[corpus.mentions.eligible]
    if not sources_of(given):
        files = files_of(given)
        yield f"format: {files.format.name}; files: {len(files.chosen):,}"
    words = "" if corpus.tokens is None else f"; tokens: {len(corpus.tokens):,}"
    yield f"documents: {mentions.doc.nunique():,}; mentions: {len(mentions):,}{words}"
    counts = ", ".join(f"{form} {(slots.form == form).sum():,}" for form in FORMS)
    yield f"slots to predict: {len(slots):,} ({counts})"
    if len(slots) and (absent := [form for form in FORMS if form not in set(slots.form)]):
        yield f"no slot is a {' or a '.join(absent)}, so no system can learn or be scored on that form"
    if corpus.extra is not None:
        yield f"your features: {', '.join(corpus.extra)}"


def _left_out(corpus: Corpus, given: str) -> Iterator[str]:
    yield from (f"malformed: {fault}" for fault in corpus.skipped)
    if not sources_of(given) and (ignored := files_of(given).ignored):
        more = f" and {len(ignored) - _LISTED:,} more" if len(ignored) > _LISTED else ""
        names = ", ".join(Path(file).name for file in ignored[:_LISTED])
        yield f"files of another kind: {names}{more}"
    rest = corpus.mentions.assign(alone=~corpus.mentions.duplicated(["doc", "chain"], keep=False))
    rest = rest[~rest.eligible]
    reasons = {
        "zeros, which have no form to predict": rest.form == "zero",
        "mentions that are no third-person pronoun, name or description": rest.form == "other",
        "mentions that are alone in their chain": rest.form.isin(FORMS) & rest.alone,
        "appositions, predicatives and the like": rest.form.isin(FORMS) & ~rest.alone,
    }
    yield from (f"{why}: {rows.sum():,}" for why, rows in reasons.items() if rows.any())
    if len(rest):
        yield "(such mentions are not predicted, but still count as antecedents)"


def _systems(corpus: Corpus) -> Iterator[str]:
    try:
        sets = feature_sets(corpus)
        split = standard_split(corpus.mentions[corpus.mentions.eligible])
    except ReglibError as error:
        yield f"none can be trained: {error}"
        return
    yield "slots by split: " + ", ".join(f"{name} {(split == name).sum():,}" for name in SPLITS)
    missing = {}
    for name, (estimator, _) in SYSTEMS.items():
        try:
            estimator.tools()
        except ReglibError as error:
            missing[name] = f"(unless a stored run matches) {error}"
    if corpus.tokens is None and corpus.windows is None:
        missing |= dict.fromkeys([*MODELS, *COMBINATIONS], corpus.why_not("tokens"))
    yield from _available([*SYSTEMS, *MODELS, *COMBINATIONS], missing)
    yield f"features: {sets['union'].shape[1]}"
    yield from _because(left_out(corpus, sets["union"].columns))
    if english := [name for name in sets["union"] if name in FEATURES and FEATURES[name].english]:
        yield f"for English only: {', '.join(english)}; and {' and '.join(MODELS)}, without --model"


def _available(names: list[str], missing: Mapping[str, str]) -> Iterator[str]:
    yield f"available: {', '.join(name for name in names if name not in missing) or 'none'}"
    yield from _because(missing)


def _because(missing: Mapping[str, str]) -> Iterator[str]:
    grouped = defaultdict(list)
    for name, why in missing.items():
        grouped[why].append(name)
    yield from (
        f"not available, because {why}: {', '.join(names)}" for why, names in grouped.items()
    )
