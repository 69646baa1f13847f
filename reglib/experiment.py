"""Get a system's predictions for a corpus's test slots: released, stored or freshly trained."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd
from sklearn.base import clone

from reglib.corpus import FORMS, PREDICTION_COLUMNS, Corpus
from reglib.datasets import Dataset, datasets
from reglib.errors import ReglibError, SystemUnavailable
from reglib.parallel import in_parallel
from reglib.readers.release import PUBLISHED_SYSTEMS
from reglib.runs import find_run, identity, store_run
from reglib.systems import SYSTEMS, System

NAMES = (*SYSTEMS, *(f"published-{name}" for name in PUBLISHED_SYSTEMS))


def system_name(given: str) -> str:
    """The system's own spelling: letter case and hyphens may differ, as in `ISG`."""
    spellings = {name.replace("-", ""): name for name in NAMES}
    try:
        return spellings[given.strip().lower().replace("-", "").replace("_", "")]
    except KeyError:
        raise ReglibError(f"unknown system {given!r}. Accepted: {', '.join(NAMES)}") from None


def estimator_of(system: str, seed: int = 0) -> System:
    """A fresh estimator for a named system."""
    estimator = clone(SYSTEMS[system][0])
    return estimator.set_params(seed=seed) if "seed" in estimator.get_params() else estimator


def fit_predict(estimator: System, data: Dataset) -> pd.DataFrame:
    """Train on train, tune on dev, and predict test: `mention`, `predicted` and probabilities."""
    fitted = clone(estimator).fit_with_dev(*data.part("train"), *data.part("dev"))
    X, _ = data.part("test")
    shares = dict(zip((f"p_{form}" for form in FORMS), fitted.predict_proba(X).T, strict=True))
    return pd.DataFrame(
        {"mention": X.index.get_level_values("mention"), "predicted": fitted.predict(X), **shares}
    )


def predict(
    corpora: Iterable[Corpus],
    systems: Iterable[str],
    seed: int = 0,
    retrain: bool = False,
    on_unavailable: Callable[[str, str, str], None] | None = None,
) -> pd.DataFrame:
    """Every system's predictions for every corpus's eligible test mentions, as one table.

    Its columns are `corpus`, `system`, `seed`, `mention`, `predicted`, the three probabilities,
    and `source`: `released`, `stored` or `trained`. `retrain` ignores stored runs and the cache.
    A system that cannot be had is an error, unless `on_unavailable(corpus, system, reason)` is
    there to be told.
    """
    names = list(dict.fromkeys(map(system_name, systems)))
    tables: dict[tuple[str, str], pd.DataFrame | None] = {}
    jobs = {}
    for corpus in corpora:
        sets = datasets(corpus) if set(names) & set(SYSTEMS) else {}
        for name in names:
            try:
                if name not in SYSTEMS:
                    tables[corpus.name, name] = _released(corpus, name)
                    continue
                estimator, data = estimator_of(name, seed), sets[SYSTEMS[name][1]]
                run = None if retrain else find_run(identity(corpus.name, name, estimator, data))
                if run is None:
                    estimator.tools()  # fails now, and not in a worker, if one is missing
                    jobs[corpus.name, name] = (estimator, data)
                tables[corpus.name, name] = run.predictions.assign(source="stored") if run else None
            except SystemUnavailable as error:
                if on_unavailable is None:
                    raise SystemUnavailable(
                        f"{name} is not available for {corpus.name}, because {error}"
                    ) from None
                on_unavailable(corpus.name, name, str(error))
    for key, table in in_parallel(fit_predict, jobs, retrain).items():
        tables[key] = table.assign(source="trained")
    columns = ["corpus", "system", "seed", *PREDICTION_COLUMNS, "source"]
    if not tables:
        return pd.DataFrame(columns=columns)
    together = pd.concat(tables, names=["corpus", "system", None]).reset_index().assign(seed=seed)
    return together.reindex(columns=columns)


def store(corpus: Corpus, system: str, seed: int, command: str) -> Path:
    """Train afresh, and keep the predictions as a stored run."""
    if system not in SYSTEMS:
        raise ReglibError(f"{system} is the authors' work, and cannot be trained or stored")
    estimator, data = estimator_of(system, seed), datasets(corpus)[SYSTEMS[system][1]]
    tools, began = estimator.tools(), time.perf_counter()
    predictions = fit_predict(estimator, data)
    facts = {"seed": seed, "seconds": round(time.perf_counter() - began, 1), "command": command}
    return store_run(identity(corpus.name, system, estimator, data), predictions, tools, **facts)


def _released(corpus: Corpus, name: str) -> pd.DataFrame:
    """The release gives no probabilities, so those columns stay empty."""
    if corpus.release is None:
        raise SystemUnavailable(corpus.why_not("release"))
    table = corpus.release.predictions()
    eligible = table.mention.isin(corpus.mentions.mention[corpus.mentions.eligible])
    own = table[eligible & (table.system == name.removeprefix("published-"))].set_index("mention")
    order = corpus.mentions.mention[corpus.mentions.mention.isin(own.index)]
    return own.loc[order, ["predicted"]].reset_index().assign(source="released")
