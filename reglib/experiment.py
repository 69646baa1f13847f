"""Get a system's predictions for a corpus's test slots: released, stored or freshly trained."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product
from pathlib import Path

import pandas as pd
from sklearn.base import clone

from reglib.corpus import FORMS, PREDICTION_COLUMNS, Corpus
from reglib.datasets import Dataset, datasets
from reglib.errors import ReglibError, SystemUnavailable
from reglib.language_models import (
    MODELS,
    FineTuning,
    language_model_run,
    store_language_model,
    trains_on_dev,
)
from reglib.parallel import in_parallel
from reglib.readers.release import PUBLISHED_SYSTEMS
from reglib.runs import find_run, identity, store_run
from reglib.systems import SYSTEMS, System
from reglib.systems.base import as_predictions
from reglib.transfer import transfer_datasets

COMBINATIONS = {"best": ("xgboost", None), "best-no-gold": ("xgboost-no-gold", "neutral")}
"""The mean of RoBERTa's probabilities and another system's: that system, and any placeholders."""

NAMES = (*SYSTEMS, *MODELS, *COMBINATIONS, *(f"published-{name}" for name in PUBLISHED_SYSTEMS))

_SHARES = [f"p_{form}" for form in FORMS]


def system_name(given: str) -> str:
    """The system's own spelling: letter case and hyphens may differ, as in `ISG`."""
    spellings = {name.replace("-", ""): name for name in NAMES}
    try:
        return spellings[given.strip().lower().replace("-", "").replace("_", "")]
    except KeyError:
        raise ReglibError(f"unknown system {given!r}. Accepted: {', '.join(NAMES)}") from None


def caveat(corpus: Corpus, system: str) -> str | None:
    """What must be said wherever this system's score on this corpus appears."""
    if (system in MODELS or system in COMBINATIONS) and trains_on_dev(corpus):
        return "the language model was trained on the dev split only, for lack of the training text"
    return None


def estimator_of(system: str, seed: int = 0) -> System:
    """A fresh estimator for one of `SYSTEMS`."""
    estimator = clone(SYSTEMS[system][0])
    return estimator.set_params(seed=seed) if "seed" in estimator.get_params() else estimator


def job_of(system: str, seed: int, sets: dict[str, Dataset]) -> tuple[System, Dataset]:
    """One of `SYSTEMS` with its dataset, unless that has none of the system's features."""
    data = sets[SYSTEMS[system][1]]
    if data.X.columns.empty and SYSTEMS[system][1] != "none":
        raise SystemUnavailable(f"the corpus gives none of the features that {system} uses")
    return estimator_of(system, seed), data


def fit_predict(estimator: System, data: Dataset) -> pd.DataFrame:
    """Train on train, tune on dev, and predict test: `mention`, `predicted` and probabilities."""
    fitted = clone(estimator).fit_with_dev(*data.part("train"), *data.part("dev"))
    X, _ = data.part("test")
    table = as_predictions(X.index.get_level_values("mention"), fitted.predict_proba(X))
    # A system may decide otherwise than by its probabilities, as C5.0 does.
    decides = type(fitted).predict is not System.predict
    return table.assign(predicted=fitted.predict(X)) if decides else table


def predict(
    corpora: Iterable[Corpus],
    systems: Iterable[str],
    seed: int | Iterable[int] = 0,
    retrain: bool = False,
    on_unavailable: Callable[[str, str, str], None] | None = None,
    tuning: FineTuning | None = None,
) -> pd.DataFrame:
    """Every system's predictions for every corpus's eligible test mentions, as one table.

    Its columns are `corpus`, `system`, `seed`, `mention`, `predicted`, the three probabilities,
    and `source`: `released`, `stored` or `trained`. `retrain` ignores stored runs and the cache.
    A system that cannot be had is an error, unless `on_unavailable(corpus, system, reason)` is
    there to be told. `seed` may be several, and `tuning` applies to the language models.
    """
    names, tuning = list(dict.fromkeys(map(system_name, systems))), tuning or FineTuning()
    seeds = list(seed) if isinstance(seed, Iterable) else [seed]
    wanted, tables, jobs = [], {}, {}
    for corpus in corpora:
        sets: dict[str, Dataset] = {}
        for name, one in product(names, seeds):
            key = (corpus.name, name, one)
            partner, placeholders = COMBINATIONS.get(name, (name, None))
            try:
                if name in MODELS or name in COMBINATIONS:
                    own = replace(tuning, placeholders=placeholders or tuning.placeholders)
                    model = name if name in MODELS else "roberta"
                    run = language_model_run(corpus, model, one, own, retrain)
                    tables[key] = run.predictions.assign(source=run.about["source"])
                elif name not in SYSTEMS:
                    tables[key] = _released(corpus, name)
                if partner in SYSTEMS:
                    sets, part = sets or datasets(corpus), (corpus.name, partner, one)
                    job = job_of(partner, one, sets)
                    if not retrain and (found := find_run(identity(corpus.name, partner, *job))):
                        tables[part] = found.predictions.assign(source="stored")
                    else:
                        job[0].tools()  # fails now, and not in a worker, if one is missing
                        jobs[part] = job
                wanted.append(key)
            except SystemUnavailable as error:
                if on_unavailable is None:
                    raise SystemUnavailable(
                        f"{name} is not available for {corpus.name}, because {error}"
                    ) from None
                on_unavailable(corpus.name, name, str(error))
    for key, table in in_parallel(fit_predict, jobs, retrain).items():
        tables[key] = table.assign(source="trained")
    for key in wanted:
        if key[1] in COMBINATIONS:
            tables[key] = _mean(tables[key], tables[key[0], COMBINATIONS[key[1]][0], key[2]])

    columns = ["corpus", "system", "seed", *PREDICTION_COLUMNS, "source"]
    if not wanted:
        return pd.DataFrame(columns=columns)
    together = pd.concat({key: tables[key] for key in wanted}, names=[*columns[:3], None])
    return together.reset_index().reindex(columns=columns)


def predict_across(
    source: Corpus, target: Corpus, system: str, seed: int = 0, retrain: bool = False
) -> pd.DataFrame:
    """Train a system that reads features on `source`, and predict the test slots of `target`."""
    if (name := system_name(system)) not in SYSTEMS:
        raise ReglibError(
            f"{name} cannot be trained on another corpus. Accepted: {', '.join(SYSTEMS)}"
        )
    job = job_of(name, seed, transfer_datasets(source, target))
    return in_parallel(fit_predict, {name: job}, retrain)[name].assign(source="trained")


def store(
    corpus: Corpus, system: str, seed: int, command: str, tuning: FineTuning | None = None
) -> Path:
    """Train afresh, and keep the predictions as a stored run."""
    if system in MODELS:
        return store_language_model(corpus, system, seed, tuning or FineTuning(), command)
    if system in COMBINATIONS:
        raise ReglibError(f"{system} is a mean of two systems; store roberta instead")
    if system not in SYSTEMS:
        raise ReglibError(f"{system} is the authors' work, and cannot be trained or stored")
    estimator, data = job_of(system, seed, datasets(corpus))
    tools, began = estimator.tools(), time.perf_counter()
    predictions = fit_predict(estimator, data)
    seconds = round(time.perf_counter() - began, 1)
    wanted = identity(corpus.name, system, estimator, data)
    return store_run(wanted, predictions, tools, seed=seed, seconds=seconds, command=command)


def _mean(model: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Its source is the language model's."""
    aligned = other.set_index("mention").loc[model.mention, _SHARES]
    shares = (model[_SHARES].to_numpy() + aligned.to_numpy()) / 2
    return as_predictions(model.mention, shares).assign(source=model.source.iloc[0])


def _released(corpus: Corpus, name: str) -> pd.DataFrame:
    """The release gives no probabilities, so those columns stay empty."""
    if corpus.release is None:
        raise SystemUnavailable(corpus.why_not("release"))
    table = corpus.release.predictions()
    eligible = table.mention.isin(corpus.mentions.mention[corpus.mentions.eligible])
    own = table[eligible & (table.system == name.removeprefix("published-"))].set_index("mention")
    order = corpus.mentions.mention[corpus.mentions.mention.isin(own.index)]
    return own.loc[order, ["predicted"]].reset_index().assign(source="released")
