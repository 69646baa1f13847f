"""A project folder: the chapters' sources, their executed copies, and how to build them."""

import ast
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import nbformat
import yaml

from reglib.book.parameters import READING, assigned, convert
from reglib.book.results import INJECTED, read_notebook
from reglib.cache.digests import digest, file_digest
from reglib.disk.paths import cache_dir
from reglib.errors import ReglibError
from reglib.evaluation import writer_counts
from reglib.readers import CORPORA, corpus_name, data_key
from reglib.readers.audit import audited
from reglib.readers.sources import Source, sources
from reglib.tools.shipped import pages_in

SETTINGS = ("_config.yml", "_toc.yml")
_EXTENSIONS = ("metrics", "systems")


@dataclass
class Chapter:
    """A notebook. Its `reglib` metadata is described in book/your-own-chapter.md."""

    name: str
    source: nbformat.NotebookNode
    executed: Path
    project: "Project"

    @property
    def declared(self) -> dict[str, Any]:
        return self.source.metadata.get("reglib", {})

    @property
    def reads(self) -> list[str]:
        return self.declared.get("reads", [])

    @property
    def overrides(self) -> dict[str, Any]:
        """The parameters that this build changes."""
        project, own = self.project, self.defaults
        changed = dict(self.declared.get("quick", {})) if project.quick else {}
        if project.corpus and "corpora" in own:
            changed["corpora"] = [project.corpus]
        given = {k: value for k, value in project.parameters.items() if k in self.takes}
        if not project.extends.intersection(self.declared.get("extensions", _EXTENSIONS)):
            given.pop("extensions", None)
        return changed | given

    @property
    def takes(self) -> list[str]:
        """The names of its parameters."""
        own = self.defaults
        return [*own, *READING] if "corpora" in own else [*own]

    @property
    def excuse(self) -> str | None:
        """Why it does not apply to this build's corpus, if it does not."""
        if not self.project.has_other_data:
            return None
        if self.declared.get("unless_writers"):
            if not self.project.corpus:  # as in papermill, `corpora` may be what it trains on
                return None
            forms, parser, rename = map(self.overrides.get, ("forms", "parser", "rename"))
            corpus, _ = audited(self.corpora[0], "", True, forms, "", parser, rename)
            if len(writer_counts(corpus)):
                return None
        return self.declared.get("published_only")

    @property
    def corpora(self) -> list[str]:
        """The corpora it needs: its `corpora` parameter, and those that `needs` adds."""
        chosen = self.overrides.get("corpora") or self._default_corpora()
        items = [*(convert("corpora", chosen, None).values() if chosen else ())]
        return [*items, *(name for name in self._needs() if name not in self.sources)]

    @property
    def sources(self) -> dict[str, Source]:
        """The pinned sources in `needs` that are no corpus. The notebook reads their files itself."""
        return {n: sources()[n] for n in self._needs() if n in sources() and n not in CORPORA}

    def _needs(self) -> list[str]:
        """`needs`, less what is only the default of another parameter that this build changes."""
        if self.declared.get("unless_writers") and self.overrides.get("corpora") == "sample":
            return []  # the sample comes with invented answers
        own = self.defaults
        replaced = [
            default.value
            for name, value in self.overrides.items()
            if name != "corpora"
            and isinstance(default := own.get(name), ast.Constant)
            and default.value != value
        ]
        return [name for name in self.declared.get("needs", []) if name not in replaced]

    @property
    def defaults(self) -> dict[str, ast.expr]:
        """What the parameters cell assigns."""
        cells = [c.source for c in self.source.cells if "parameters" in c.metadata.get("tags", [])]
        return assigned("\n".join(cells))

    def _default_corpora(self) -> Any:
        try:
            return ast.literal_eval(self.defaults.get("corpora", "None"))
        except ValueError:
            raise ReglibError(f"{self.name}: write out `corpora` as text or a list") from None


@dataclass
class Project:
    """A folder with `_toc.yml`, and how to build it. Only a plain build changes its `book/`.

    Attributes:
        quick: use each chapter's small settings.
        corpus: run every chapter on this corpus.
        out: the folder that receives the site.
        parameters: values for each chapter that has such a parameter.
        solutions: whether pages keep the answers to their exercises.
        export: the folder that receives the tables and figures.
        apart: whether the chapters are executed in the cache, and the project stays as it is.
        extends: what the file of extensions declares: `metrics`, `systems` or both.
    """

    root: Path
    quick: bool = False
    corpus: str | None = None
    out: Path | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    solutions: bool = True
    export: Path | None = None
    apart: bool = False
    extends: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        self.root = self.root.resolve()
        self.out = self.out.expanduser().resolve() if self.out else None
        self.export = self.export.expanduser().resolve() if self.export else None
        if self.out and self.out == self.export:
            raise ReglibError("--out and --export need a folder each")
        if self.corpus is not None and corpus_name(self.corpus) not in CORPORA:
            self.corpus = str(Path(self.corpus).expanduser().resolve())
            for flag, folder in (("--out", self.out), ("--export", self.export)):
                if folder and folder.is_relative_to(self.corpus):
                    raise ReglibError(f"{flag} must lie outside the corpus's folder")
        if missing := [name for name in SETTINGS if not (self.root / name).is_file()]:
            raise ReglibError(
                f"{self.root} has no {missing[0]}. Build the shipped book with `reglib book --out "
                "DIR`, or make a project of your own with `reglib init DIR`"
            )
        self.apart = self.apart or bool(self.out)
        self._books = cache_dir().absolute() / "books"

    @property
    def has_other_data(self) -> bool:
        """Whether the chapters get corpora that they were not written for."""
        return bool(self.corpus or "corpora" in self.parameters)

    @cached_property
    def output(self) -> Path:
        """The folder that receives `book/` and `_build/html`.

        Any other data or setting gives another folder, so that no page of one build reaches another.
        """
        if not self.apart:
            return self.root / "_build" / "quick" if self.quick else self.root
        given = [self.corpus] if self.corpus else self.parameters.get("corpora")
        corpora = convert("corpora", given, None).values() if given else ()
        data = [*map(data_key, corpora), file_digest(self.parameters.get("columns", ""))]
        made_from = [str(self.root), self.quick, self.corpus, self.parameters, data]
        return self._books / digest(made_from)[:16]

    def contents(self) -> Any:
        """The table of contents."""
        try:
            return yaml.safe_load((self.root / "_toc.yml").read_text(encoding="utf-8-sig"))
        except yaml.YAMLError as error:
            raise ReglibError(f"_toc.yml is not valid YAML: {error}") from error

    def chapter(self, name: str) -> Chapter:
        """The chapter so called."""
        found = {chapter.name: chapter for chapter in self.chapters()}
        if name not in found:
            raise ReglibError(f"there is no chapter {name!r}. Accepted: {', '.join(found)}")
        return found[name]

    def check_parameters(self) -> None:
        """Refuse a value that a chapter cannot use, before any of them runs."""
        for chapter in self.chapters():
            for name in self.parameters.keys() & chapter.defaults.keys():
                with suppress(ValueError):  # a default that is computed has no type yet
                    convert(name, self.parameters[name], ast.literal_eval(chapter.defaults[name]))

    def chapters(self) -> list[Chapter]:
        """The notebooks in the table of contents, each after those that it reads."""
        listed = pages_in([self.contents()])
        found = {
            name: Chapter(name, read_notebook(path), self.output / "book" / path.name, self)
            for name in (Path(page).name.removesuffix(".ipynb") for page in listed)
            if (path := self.root / "notebooks" / f"{name}.ipynb").is_file()
        }
        order: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(found, ()))
        for name, chapter in found.items():
            if any(INJECTED in cell.metadata.get("tags", []) for cell in chapter.source.cells):
                raise ReglibError(
                    f"notebooks/{name}.ipynb is an output of papermill: it has a cell tagged "
                    f"{INJECTED}. Delete that cell, and put any values that you want to keep in "
                    "the parameters cell"
                )
            for other in chapter.reads:
                if other not in found:
                    raise ReglibError(f"{name} reads {other!r}, not one of {', '.join(found)}")
                order.add(name, other)
        try:
            return [found[name] for name in order.static_order()]
        except CycleError as error:
            raise ReglibError(f"chapters read each other: {' -> '.join(error.args[1])}") from error
