"""Independent fits, run side by side and remembered."""

import warnings
from collections.abc import Callable, Hashable, Mapping
from importlib.metadata import version
from typing import Any, TypeVar

from joblib import Memory, Parallel, delayed

from reglib.datasets import Dataset
from reglib.paths import PACKAGE, cache_dir, fingerprint
from reglib.systems import System

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")


def in_parallel(
    function: Callable[[System, Dataset], Result],
    jobs: Mapping[Key, tuple[System, Dataset]],
    retrain: bool = False,
) -> dict[Key, Result]:
    """Apply `function` to each estimator and dataset, on all cores.

    A result is reused until the settings, the data, this library or a learner's version changes,
    or `retrain` is set. Only the library's own code can be tracked so: a function or estimator
    from a notebook is run every time.
    """
    remembered = Memory(cache_dir() / "fits", verbose=0).cache(_apply, ignore=["function", "job"])
    code = (fingerprint(PACKAGE.rglob("*.py"), PACKAGE), version("scikit-learn"))
    results, pending = {}, {}
    for name, (estimator, data) in jobs.items():
        settings = (type(estimator).__name__, repr(estimator.get_params()), estimator.tools())
        key = (code, function.__name__, settings, data.checksum)
        arguments = (key, function, (estimator, data))
        ours = all(part.__module__.startswith("reglib.") for part in (function, type(estimator)))
        if retrain or not ours:
            pending[name] = delayed(_apply)(*arguments)
        elif remembered.check_call_in_cache(*arguments):
            results[name] = remembered(*arguments)
        else:
            pending[name] = delayed(remembered)(*arguments)
    # The largest first, so that no core is left with a long job at the end.
    order = sorted(pending, key=lambda name: -jobs[name][1].X.size)
    with warnings.catch_warnings():
        # joblib takes a worker's import of torch for a memory leak, and replaces it between jobs.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        done = Parallel(n_jobs=-1 if len(order) > 1 else 1)(pending[name] for name in order)
    results |= dict(zip(order, done, strict=True))
    return {name: results[name] for name in jobs}


def _apply(key: object, function: Callable[..., Any], job: tuple[System, Dataset]) -> Any:
    return function(*job)
