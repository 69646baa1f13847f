"""Independent fits, run side by side on this machine or on a Dask cluster, and remembered."""

import os
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, TypeVar

from joblib import Memory, Parallel, delayed, parallel_config

from reglib.datasets import Dataset
from reglib.errors import ReglibError
from reglib.paths import PACKAGE, cache_dir, fingerprint
from reglib.systems import System

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")

SCHEDULER_VARIABLE = "REGLIB_SCHEDULER"


def on_cluster() -> bool:
    """Whether a Dask scheduler has been named."""
    return bool(os.environ.get(SCHEDULER_VARIABLE))


def run_all(function: Callable[..., Result], jobs: Sequence[tuple[Any, ...]]) -> Iterator[Result]:
    """Call `function` with each tuple of arguments through joblib, and yield the results in order."""
    calls = [delayed(function)(*job) for job in jobs]
    if calls and on_cluster():
        with cluster():
            results = Parallel(n_jobs=-1, batch_size=1)(calls)
        yield from results
        return
    with warnings.catch_warnings():
        # joblib takes a worker's import of torch for a memory leak, and replaces it between jobs.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        yield from Parallel(n_jobs=-1 if len(calls) > 1 else 1, return_as="generator")(calls)


@contextmanager
def cluster() -> Iterator[None]:
    """Send joblib's work to the named scheduler."""
    address = os.environ[SCHEDULER_VARIABLE]
    try:
        from distributed import Client
    except ImportError:
        raise ReglibError('a scheduler needs Dask: pip install "reglib[dask]"') from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise ReglibError(f"no Dask scheduler answers at {address}: {error}") from error
    with client, parallel_config(backend="dask"):
        yield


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
    remembered = Memory(cache_dir() / "fits", verbose=0).cache(_remember, ignore=["result"])
    code = (fingerprint(PACKAGE.rglob("*.py"), PACKAGE), version("scikit-learn"))
    results: dict[Key, Result] = {}
    keys = {}
    for name, (estimator, data) in jobs.items():
        ours = all(part.__module__.startswith("reglib.") for part in (function, type(estimator)))
        if ours and not retrain:
            settings = (type(estimator).__name__, repr(estimator.get_params()), estimator.tools())
            keys[name] = (code, function.__name__, settings, data.checksum)
            if remembered.check_call_in_cache(keys[name], None):
                results[name] = remembered(keys[name], None)
    # The largest first, so that no core is left with a long job at the end.
    order = sorted(jobs.keys() - results.keys(), key=lambda name: -jobs[name][1].X.size)
    for name, result in zip(order, run_all(function, [jobs[n] for n in order]), strict=True):
        results[name] = remembered(keys[name], result) if name in keys else result
    return {name: results[name] for name in jobs}


def _remember(key: object, result: Any) -> Any:
    return result
