"""Collect systems' predictions from names, files and tables, and check them against the test slots."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reglib.corpus import FORMS, Corpus, form_named
from reglib.errors import ReglibError
from reglib.experiment import caveat, predict, system_name
from reglib.readers.spreadsheet import read_spreadsheet
from reglib.splits import slots_of

_NAMED = 5  # faults that a message spells out


def gather(
    corpus: Corpus, systems: Iterable[Any] | Mapping[str, Any], seeds: list[int]
) -> tuple[pd.DataFrame, dict[str, NDArray[np.intp]], list[str]]:
    """The slots, each system's form codes with a row per run, and any caveats."""
    labelled = dict(systems) if isinstance(systems, Mapping) else _labelled(systems)
    if len(labelled) < 2:
        raise ReglibError("a comparison takes at least two systems")
    slots = slots_of(corpus, "test")
    runs, notes = {}, []
    for label, given in labelled.items():
        codes = []
        for source in given if isinstance(given, list | tuple) else [given]:
            if isinstance(source, pd.DataFrame):
                table = source
            elif (name := _system(source)) is None:
                table = read_spreadsheet(Path(source).expanduser(), ["mention", "predicted"])
            else:
                table = predict([corpus], [name], seeds)
                notes += [f"{label}: {why}."] if (why := caveat(corpus, name)) else []
            where = label if isinstance(source, pd.DataFrame) else str(source)
            by_seed = table.groupby("seed", dropna=False) if "seed" in table and len(table) else []
            for seed, rows in list(by_seed) or [(None, table)]:
                which = f"{where}, seed {seed}" if len(by_seed) > 1 else where
                codes.append(_checked(rows, slots, which))
        if not codes:
            raise ReglibError(f"{label} has no runs")
        runs[str(label)] = np.stack(codes)
    return slots, runs, notes


def _labelled(systems: Iterable[Any]) -> dict[str, Any]:
    """Each is labelled as it was given, and a repeat with a number."""
    labelled: dict[str, Any] = {}
    for number, given in enumerate([systems] if isinstance(systems, str) else systems, 1):
        label = os.fspath(given) if isinstance(given, str | os.PathLike) else f"system {number}"
        labelled[f"{label} ({number})" if label in labelled else label] = given
    return labelled


def _system(source: str | os.PathLike[str]) -> str | None:
    """The system that `source` names, or None for a file."""
    try:
        return system_name(source) if isinstance(source, str) else None
    except ReglibError as error:
        if Path(source).expanduser().is_file():
            return None
        raise ReglibError(f"there is no file {source}, and it is an {error}") from None


def _checked(table: pd.DataFrame, slots: pd.DataFrame, where: str) -> NDArray[np.intp]:
    if lacking := [name for name in ("mention", "predicted") if name not in table]:
        raise ReglibError(f"{where} has no column {lacking[0]!r}")
    ids, labels = table.mention.astype(object).map(str), table.predicted.astype(object).map(str)
    forms = labels.map(form_named)
    faults = {
        "ids that are not test slots": ids[~ids.isin(slots.mention)],
        "repeated ids": ids[ids.duplicated()],
        "test slots with no prediction": slots.mention[~slots.mention.isin(ids)],
        f"labels other than {', '.join(FORMS)}": labels[~forms.isin(FORMS)],
    }
    if found := [f"{what} {_listed(values)}" for what, values in faults.items() if len(values)]:
        raise ReglibError(f"{where} has {'; '.join(found)}")
    return pd.Index(FORMS).get_indexer(forms.set_axis(ids)[slots.mention])


def _listed(values: pd.Series) -> str:
    different = values.unique()
    more = f" and {len(different) - _NAMED:,} more" if len(different) > _NAMED else ""
    return f"({', '.join(map(repr, different[:_NAMED]))}{more})"
