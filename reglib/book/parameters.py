"""Chapter parameters, from whatever papermill made of the command line to checked values."""

import ast
import math
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from reglib.cache.digests import digest
from reglib.errors import ReglibError
from reglib.readers import CORPORA, corpus_name
from reglib.readers.form_sets import parsed
from reglib.splits import PROTOCOLS
from reglib.systems.plm.estimator import PRESETS

READING = {
    "feature_columns": "",
    "skip_malformed": False,
    "forms": "three",
    "columns": "",
    "parser": "",
    "rename": "",
}
"""Parameters that every chapter with `corpora` takes without declaring them, and their defaults."""

_PAPERMILL = "# Parameters\n"  # how the cell that it adds begins

FILES = ("columns", "extensions")  # the parameters that name a file


def assigned(source: str) -> dict[str, ast.expr]:
    """What a cell assigns to plain names, with or without an annotation."""
    found: dict[str, ast.expr] = {}
    with suppress(SyntaxError):  # executing the cell will report it
        for step in ast.parse(source).body:
            if isinstance(step, ast.Assign | ast.AnnAssign) and step.value:
                targets = step.targets if isinstance(step, ast.Assign) else [step.target]
                found |= {t.id: step.value for t in targets if isinstance(t, ast.Name)}
    return found


def as_typed(text: str) -> Any:
    """A value from the command line, as papermill's `-p` reads it."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return {"True": True, "False": False, "None": None}.get(text, text)


def anchored(name: str, value: Any) -> Any:
    """A parameter whose relative paths go on meaning the same in the project's folder."""
    if name == "corpora":
        given = _corpora(value)
        found = [n if n in CORPORA else str(Path(given[n]).expanduser().resolve()) for n in given]
        return found if any("," in item for item in found) else ",".join(found)
    if name == "parser":  # a folder, or else the name of an installed pipeline
        folder = Path(str(value)).expanduser()
        return str(folder.resolve()) if value and folder.is_dir() else value
    return str(Path(str(value)).expanduser().resolve()) if name in FILES and value else value


def parameter_cells(namespace: dict[str, Any]) -> tuple[dict[str, Any], set[str]]:
    """The defaults in the parameters cell, and the names that papermill has set after it.

    Both are in the kernel's history. A later cell that sets all the same names is that cell again,
    as it has been edited.
    """
    cells = [cell for cell in namespace.get("In", [])[:-1] if assigned(cell)]
    first, *later = cells[_place_of_parameters(cells) :] or [""]
    own, injected = assigned(first), set[str]()
    if later and later[0].startswith(_PAPERMILL):
        injected = set(names := assigned(later.pop(0)))
        if first.startswith(_PAPERMILL) and injected >= own.keys():  # it may be the user's heading
            own = names | own
    for names in map(assigned, later):
        own = names if names.keys() >= own.keys() else own
    defaults = {name: namespace[name] for name in own if name in namespace}
    for name in own:  # as the cell has it, since another may have changed it
        try:
            defaults[name] = ast.literal_eval(own[name])
        except ValueError:
            if name in injected:
                defaults[name] = eval(ast.unparse(own[name]), namespace)  # as that cell did
    return defaults, injected


def _place_of_parameters(cells: list[str]) -> int:
    """The first cell that sets a parameter of the book's, or else the last one before `start`."""
    last = 0
    for at, cell in enumerate(cells):
        if "start(globals()" in cell:
            break
        if assigned(cell).keys() & _RULES.keys():
            return at
        if not cell.startswith(_PAPERMILL):
            last = at
    return last


def code_of(defaults: dict[str, Any]) -> str:
    """A short digest of a chapter's defaults."""
    return digest(repr(sorted(defaults.items())))[:6]


def convert(name: str, value: Any, default: Any) -> Any:
    """Check one parameter. One that is not listed here takes the type of its default."""
    rule = _RULES.get(name) or _BY_TYPE.get(type(default), lambda given: given)
    try:
        return rule(value)
    except ReglibError as error:
        raise ReglibError(f"parameter {name}: {error}") from None


def _refuse(value: Any, accepted: str) -> ReglibError:
    return ReglibError(f"cannot use {value!r}. Accepted: {accepted}")


def _items(value: Any) -> list[str]:
    parts = value if isinstance(value, list | tuple) else str(value).split(",")
    return [text for part in parts if (text := str(part).strip())]


def _corpora(value: Any) -> dict[str, str]:
    """Each corpus's name, and what to load it from."""
    one_path = isinstance(value, str) and "," in value and Path(value).expanduser().exists()
    given = [value] if one_path else _items(value)
    corpora = {corpus_name(item): item for item in given}
    if not given or len(corpora) < len(given):
        raise _refuse(value, f"{', '.join(CORPORA)} or paths, comma-separated, no name twice")
    return corpora


def _forms(value: Any) -> Any:
    return parsed(value if isinstance(value, dict | list | tuple) else str(value))


def _seeds(value: Any) -> list[int]:
    items, listed = _items(value), isinstance(value, list | tuple) or "," in str(value)
    if items and all(re.fullmatch("[0-9]{1,9}", item) for item in items):
        seeds = [int(item) for item in items]
        if listed and len(set(seeds)) == len(seeds):
            return seeds
        if not listed and 1 <= seeds[0] <= 1000:
            return list(range(seeds[0]))
    raise _refuse(value, "a number of seeds from 1 to 1000, or different seeds such as 4,7,9")


def _number(kind: type, low: float = -math.inf, high: float = math.inf) -> Callable[[Any], Any]:
    accepted = "a whole number" if kind is int else "a number"
    if math.isfinite(low):
        accepted += f" from {low}"
    if math.isfinite(high):
        accepted += f" to {high}"

    def rule(value: Any) -> Any:
        try:
            number = float(str(value))
        except ValueError:
            raise _refuse(value, accepted) from None
        if not (math.isfinite(number) and low <= number <= high and kind(number) == number):
            raise _refuse(value, accepted)
        return kind(number)

    return rule


def _one_of(choices: dict[str, Any]) -> Callable[[Any], Any]:
    def rule(value: Any) -> Any:
        if (word := str(value).strip().lower()) not in choices:
            raise _refuse(value, ", ".join(choices))
        return choices[word]

    return rule


_RULES: dict[str, Callable[[Any], Any]] = {
    "corpora": _corpora,
    "seeds": _seeds,
    "protocol": _one_of({name: name for name in PROTOCOLS}),
    "seed": _number(int, 0, 999_999_999),
    "rounds": _number(int, 1),
    "epochs": _number(int, 1),
    "draws": _number(int, 4),
    "rope": _number(float, 0, 0.5),
    "preset": _one_of({name: name for name in PRESETS}),
    "forms": _forms,
    "feature_columns": lambda value: ",".join(_items(value)),
    "parser": lambda value: str(value or ""),
    "extensions": lambda value: str(value or ""),
    "folds": _number(int, 2),
    "threshold": _number(float, 0, 0.5),
    "min_gain": _number(float, 0, 1),
}
_BY_TYPE: dict[type, Callable[[Any], Any]] = {int: _number(int), float: _number(float), str: str}
_BY_TYPE[bool] = _one_of({"true": True, "false": False})
