"""A project folder: the chapters' sources, their executed copies, and whether these are stale."""

import ast
import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import nbformat
import yaml

from reglib.book.parameters import convert
from reglib.book.results import record_of
from reglib.errors import ReglibError
from reglib.paths import PACKAGE, bundled, fingerprint, visible_files
from reglib.readers import data_key

SETTINGS = ("_config.yml", "_toc.yml")


def init(folder: Path) -> None:
    """Copy the book's notebooks, pages and settings into `folder`. Overwrites nothing."""
    parts = (*SETTINGS, "notebooks", "book")
    if taken := [part for part in parts if (folder / part).exists()]:
        raise ReglibError(f"{folder} already has {', '.join(taken)}; choose another folder")
    for part in parts:
        for file in visible_files(bundled(part)) if bundled(part).is_dir() else [bundled(part)]:
            copy = folder / file.relative_to(bundled())
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)  # without the permissions of a read-only installation


def read_notebook(path: Path) -> nbformat.NotebookNode:
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ReglibError(f"{path} is not a valid notebook: {error}") from error


@dataclass
class Chapter:
    """A notebook. Its `reglib` metadata may hold `always`, `needs`, `reads` and `quick`."""

    name: str
    source: nbformat.NotebookNode
    executed: Path
    root: Path
    quick: bool

    @property
    def declared(self) -> dict[str, Any]:
        return self.source.metadata.get("reglib", {})

    @property
    def overrides(self) -> dict[str, Any]:
        """The parameters that this build changes."""
        return dict(self.declared.get("quick", {})) if self.quick else {}

    @property
    def corpora(self) -> list[str]:
        """The data it needs: its `corpora` parameter, and whatever `needs` adds."""
        chosen = self.overrides.get("corpora") or self._default_corpora()
        items = [*(convert("corpora", chosen, None).values() if chosen else ())]
        return [*items, *self.declared.get("needs", [])]

    def stamp(self) -> str:
        """A digest of all that the executed copy depends on."""
        library = [*PACKAGE.rglob("*.py")]
        data = [
            p
            for d in ("examples", "published", "sample")
            for p in visible_files(bundled("data", d))
        ]
        cells = [
            [cell.cell_type, cell.source, *map(cell.metadata.get, ("tags", "mystnb", "reglib"))]
            for cell in self.source.cells
        ]
        read = [self.executed.with_stem(name) for name in self.declared.get("reads", [])]
        parts = {
            "source": [cells, self.declared],
            "parameters": self.overrides,
            "data": [data_key(corpus) for corpus in self.corpora],
            "library": [fingerprint(library, PACKAGE), fingerprint(data, bundled())],
            # A checkout's own runs are the bundled ones; count each run once, wherever it lies.
            "runs": sorted(
                {
                    fingerprint([p], d)
                    for d in (bundled(), self.root)
                    for p in visible_files(d / "data" / "runs")
                }
            ),
            "reads": [record_of(path).get("results") for path in read],
        }
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    def is_stale(self) -> bool:
        return record_of(self.executed).get("stamp") != self.stamp()

    def _default_corpora(self) -> Any:
        for cell in self.source.cells:
            if "parameters" in cell.metadata.get("tags", []):
                with suppress(SyntaxError):  # executing the cell will report it
                    for line in ast.parse(cell.source).body:
                        if (
                            isinstance(line, ast.Assign)
                            and ast.unparse(line.targets[0]) == "corpora"
                        ):
                            try:
                                return ast.literal_eval(line.value)
                            except ValueError:
                                raise ReglibError(
                                    f"{self.name}: `corpora` must be written out as text or a list"
                                ) from None
        return None


@dataclass
class Project:
    """A folder with `_toc.yml`. A quick build keeps to `_build/quick`, and leaves `book/` alone."""

    root: Path
    quick: bool = False

    def __post_init__(self) -> None:
        self.root = self.root.resolve()
        if missing := [name for name in SETTINGS if not (self.root / name).is_file()]:
            raise ReglibError(
                f"{self.root} has no {missing[0]}. Make a project with `reglib init DIR`, "
                "then run `reglib book DIR`"
            )

    @property
    def output(self) -> Path:
        """The folder that receives `book/` and `_build/html`."""
        return self.root / "_build" / "quick" if self.quick else self.root

    def chapters(self) -> list[Chapter]:
        """The notebooks in the table of contents, each after those that it reads."""
        try:
            contents = yaml.safe_load((self.root / "_toc.yml").read_text(encoding="utf-8-sig"))
        except yaml.YAMLError as error:
            raise ReglibError(f"_toc.yml is not valid YAML: {error}") from error
        found = {
            name: Chapter(
                name, read_notebook(path), self.output / "book" / path.name, self.root, self.quick
            )
            for name in _pages(contents)
            if (path := self.root / "notebooks" / f"{name}.ipynb").is_file()
        }
        order: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(found, ()))
        for name, chapter in found.items():
            for other in chapter.declared.get("reads", []):
                if other not in found:
                    raise ReglibError(
                        f"{name} reads {other!r}; the chapters are {', '.join(found)}"
                    )
                order.add(name, other)
        try:
            return [found[name] for name in order.static_order()]
        except CycleError as error:
            raise ReglibError(f"chapters read each other: {' -> '.join(error.args[1])}") from error


def _pages(entry: Any) -> Iterator[str]:
    if isinstance(entry, list):
        for item in entry:
            yield from _pages(item)
    elif isinstance(entry, dict):
        for key, value in entry.items():
            if key in ("file", "root"):
                yield Path(str(value)).name.removesuffix(".ipynb")
            else:
                yield from _pages(value)
