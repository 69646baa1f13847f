"""The scorer: accuracy, precision, recall and F1 for a table of predictions."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from reglib.corpus import WRITERS, Corpus
from reglib.errors import ReglibError
from reglib.evaluation.distributions import OF_PEOPLE, OF_PROBABILITIES, per_slot, writer_counts
from reglib.evaluation.estimates import Estimates, Scores
from reglib.evaluation.measures import OVERALL, confusions, measures, support
from reglib.evaluation.resampling import resampling_weights, summarise
from reglib.experiment.unanswered import predicted_codes, predicted_labels
from reglib.features.slots import recency_table
from reglib.forms import check_set, form_codes, forms_in, forms_of
from reglib.readers import CORPORA, Given, load_corpora, load_corpus
from reglib.recency import METRICS
from reglib.splits import GROUP, numbered

Gold: TypeAlias = Corpus | pd.DataFrame  # a table of slots has `mention`, `doc` and `form`
Names = str | Sequence[str]

_PER_SLOT, _UNSCALED = (*OF_PROBABILITIES, *OF_PEOPLE), (*OF_PROBABILITIES, "js_divergence")


def evaluate(
    predictions: pd.DataFrame,
    corpora: Gold | Given | Iterable[Corpus | Given] | Mapping[str, Gold] | None = None,
    measure: Names | None = OVERALL,
    by: Names = (),
    minus: Names | None = None,
) -> Scores:
    """Score each system on each corpus: `value`, its 95% interval `low` to `high`, and `n` slots.

    The rows are indexed by `corpus`, `system`, the columns in `by`, and, where they are lists,
    `minus` and `measure`. Seeds are pooled, unless `by` has `seed`. A score has no interval if it
    rests on fewer than five documents. A slot without an answer is wrong.

    Args:
        corpora: where the gold forms are: corpora, their names or paths, or tables of slots. None if
            the predictions have `doc` and `gold` already, or are for the named corpora.
        measure: from `OVERALL`, or `precision_`, `recall_` or `f1_` and a form; None is all. A
            form that is never predicted has a precision of 0, and one that neither occurs nor is
            predicted stays out of the macro average. These must be asked for by name: `log_loss`
            and `brier`, for probabilities; and `js_divergence` and the people's own `agreement`,
            where the corpus has several people's answers. Beside a share, all print in hundredths.
        by: columns of the predictions, or of the corpora's mentions, metrics or own features.
        minus: a system, for each system's paired difference from it.
    """
    if predictions.empty:
        raise ReglibError("there are no predictions to score")
    if corpora is None and "gold" not in predictions and "corpus" in predictions:
        corpora = [name for name in predictions.corpus.unique() if name in CORPORA] or None
    if isinstance(corpora, str | os.PathLike):
        corpora = load_corpus(corpora)
    elif not isinstance(corpora, Gold | Mapping | None):
        corpora = load_corpora(corpora)
    if isinstance(corpora, Mapping) and "corpus" not in predictions:
        predictions = predictions.assign(corpus=_whose(predictions, corpora))
    by, parts = _listed(by), []
    levels = [level for level in ("corpus", "system") if level in predictions]
    table = predictions.assign(**{k: "" for k in ("corpus", "system") if k not in levels})
    if isinstance(corpora, Gold):
        corpora = {table.corpus.iloc[0]: corpora}
    for name, rows in table.groupby("corpus", sort=False, dropna=False):
        if corpora is not None and name not in corpora:
            raise ReglibError(f"there are predictions for {name!r}, and that corpus was not given")
        gold = None if corpora is None else corpora[name]
        rows = rows if gold is None else with_gold(rows, gold, by)
        if lacking := [c for c in ("mention", "predicted", "doc", "gold", *by) if c not in rows]:
            raise ReglibError(f"neither the predictions nor their corpus have {lacking[0]!r}")
        if blank := rows.gold.isna().sum():
            raise ReglibError(
                f"{blank} of the {len(rows)} rows have no gold form. Drop the column `gold` and give "
                "the corpus, and the forms are taken from there"
            )
        once = list({"system", "seed", "mention", *by} & set(rows))
        if len(twice := rows[rows.duplicated(once)]):
            raise ReglibError(f"{twice.mention.iloc[0]!r} is predicted twice by a system and seed")
        forms = _forms_for(rows, gold)
        if isinstance(gold, Corpus) and {*_listed(measure or ())} & {*OF_PEOPLE}:
            counts = writer_counts(gold).add_prefix(WRITERS)
            rows = rows.drop(columns=counts.columns, errors="ignore").join(counts, on="mention")
        for group, part in rows.groupby(by, dropna=False) if by else [((), rows)]:
            found = _scored(part, forms, measure, minus)
            parts.append(found.assign(corpus=name, **dict(zip(by, group, strict=True))))
    levels += by if isinstance(minus, str | None) else [*by, "minus"]
    levels += [] if isinstance(measure, str) else ["measure"]
    are_shares = measure is None or not {*_listed(measure)} <= {*_UNSCALED}
    scores: Any = (Scores if are_shares else Estimates)(pd.concat(parts, ignore_index=True))
    return (scores.set_index(levels) if levels else scores)[["value", "low", "high", "n"]]


def _whose(predictions: pd.DataFrame, corpora: Mapping[str, Gold]) -> str:
    """The corpus of predictions that do not name theirs, as after a `sweep` of a table."""
    if len(corpora) == 1:
        return next(iter(corpora))
    ids = predictions.reindex(columns=["mention"]).mention
    tables = {name: g.mentions if isinstance(g, Corpus) else g for name, g in corpora.items()}
    owners = [name for name, table in tables.items() if ids.isin(table.mention).all()]
    if len(owners) != 1:
        raise ReglibError(
            f"the predictions do not say which of {', '.join(corpora)} they are for. Give "
            "`evaluate` only their own slots, or give `sweep` the name, as in corpus=name"
        )
    return owners[0]


def with_gold(predictions: pd.DataFrame, corpus: Gold, columns: Names = ()) -> pd.DataFrame:
    """Add each mention's `doc`, any further `columns`, and its `gold` form unless that is there."""
    slots, name = (corpus.mentions, corpus.name) if isinstance(corpus, Corpus) else (corpus, "")
    if isinstance(corpus, Corpus) and set(_listed(columns)) - {*slots, *predictions}:
        slots = recency_table(corpus)
        if corpus.extra is not None:  # named as in the features, if a metric has the name
            slots = slots.assign(**corpus.extra.rename(columns={n: f"own_{n}" for n in METRICS}))
    for table, needed in ((predictions, {"mention"}), (slots, {"mention", "doc", "form"})):
        if lacking := needed - set(table):
            raise ReglibError(f"the rows have no column {min(lacking)!r}")
    if ((row := pd.Index(slots.mention).get_indexer(predictions.mention)) < 0).any():
        where = f"the mentions of {name}" if name else "the slots"
        raise ReglibError(f"{predictions.mention[row < 0].iloc[0]!r} is not among {where}")
    wanted = {"gold": "form"} | {column: column for column in _listed(columns) if column in slots}
    taken = {column: column for column in ("doc", GROUP) if column in slots}
    taken |= {new: old for new, old in wanted.items() if new not in predictions}
    if "predicted" in predictions:
        predictions = predictions.assign(predicted=predicted_labels(predictions))
    return predictions.assign(**{new: slots[old].array[row] for new, old in taken.items()})


def _forms_for(marked: pd.DataFrame, gold: Gold | None = None) -> tuple[str, ...]:
    """The set that predictions are scored in: the corpus's, their own, or their gold forms'."""
    if isinstance(gold, Corpus):
        forms = gold.forms
    elif (
        labels := marked.gold if gold is None else gold.form
    ).dtype == "category" and labels.cat.ordered:
        forms = forms_of(labels)  # a table of slots declares any set but the default so
    else:
        return forms_in(marked) or forms_of(labels)
    for _, rows in marked.groupby("system") if "system" in marked else [(None, marked)]:
        check_set(rows, forms, "the predictions")
    return forms


def _scored(
    marked: pd.DataFrame, forms: Sequence[str], measure: Any, minus: Names | None
) -> pd.DataFrame:
    """One group of `evaluate`. All its systems are scored on the same resamples."""
    document, documents = numbered(marked)
    draws, bearing, tested = {}, {}, {}
    for system, rows in marked.assign(doc=document).groupby("system", sort=False, dropna=False):
        found, counts = _draws(rows, forms, len(documents))
        wanted = list(found) if measure is None else _listed(measure)
        if unknown := set(wanted) - {*found, *_PER_SLOT}:
            accepted = ", ".join([*found, *_PER_SLOT])
            raise ReglibError(f"unknown measure {unknown.pop()!r}. Accepted: {accepted}")
        for name in (name for name in wanted if name in _PER_SLOT):
            found[name], counts[name] = _mean(per_slot(rows, forms, name), rows.doc, len(documents))
        draws[system], bearing[system] = found[wanted], counts[wanted]
        tested[system] = rows.groupby("mention").size() / len(rows)
    if isinstance(minus, str) and minus not in draws:
        raise ReglibError(f"there is no system {minus!r} among {', '.join(map(str, draws))}")
    parts = []
    for system, own in draws.items():
        for other in [None] if minus is None else [m for m in _listed(minus) if m in draws]:
            if other is not None and not tested[system].equals(tested[other]):
                raise ReglibError(f"{system} and {other} are not tested on the same mentions")
            fewest = np.minimum(bearing[system], bearing[system if other is None else other])
            gap = summarise(own if other is None else own - draws[other], fewest)
            parts.append(gap.assign(system=system, minus=other, n=len(tested[system])))
    if not parts:
        raise ReglibError(f"none of {minus} is among the systems {', '.join(map(str, draws))}")
    return pd.concat(parts).reset_index(names="measure")


def resampled_scores(marked: pd.DataFrame) -> pd.DataFrame:
    """One system's measures on the documents as they are (row 0), and on each resample."""
    document, documents = numbered(_one_system(marked))
    return _draws(marked.assign(doc=document), _forms_for(marked), len(documents))[0]


def _one_system(marked: pd.DataFrame) -> pd.DataFrame:
    """Refuse rows whose pooled score would be nobody's."""
    if marked.empty:
        raise ReglibError("there are no predictions to score")
    if "system" in marked and len(names := marked.system.unique()) > 1:
        mixed = ", ".join(map(str, names))
        raise ReglibError(f"these rows mix the systems {mixed}; `evaluate` scores each of them")
    return marked


def _draws(
    rows: pd.DataFrame, forms: Sequence[str], documents: int
) -> tuple[pd.DataFrame, pd.Series]:
    """Each measure on the documents as they are and on each resample, and its `support`."""
    gold, predicted = form_codes(rows.gold, forms), predicted_codes(rows, forms)
    counts = confusions(rows.doc, gold, predicted, (documents, len(forms)))
    draws = measures(resampling_weights(documents), counts, forms)
    draws.iloc[0] = draws.iloc[0].fillna(0)  # as in scikit-learn, a score of nothing is 0
    return draws, support(counts, forms)


def _mean(values: np.ndarray, document: pd.Series, documents: int) -> tuple[np.ndarray, int]:
    """Like `_draws`, for the mean of the values that are known."""
    known = ~np.isnan(values)
    sums, sizes = (np.bincount(document[known], v, documents) for v in (values[known], None))
    with np.errstate(invalid="ignore"):
        weights = resampling_weights(documents)
        return weights @ sums / (weights @ sizes), int(np.count_nonzero(sizes))


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
