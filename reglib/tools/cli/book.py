"""Commands that make and build a book."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from reglib.book.parameters import FILES, anchored, as_typed, convert
from reglib.book.settings import configured_extensions
from reglib.disk.paths import bundled
from reglib.errors import ReglibError
from reglib.experiment.extensions import OWN_SYSTEMS, load_extensions
from reglib.features.user_metrics import OWN_METRICS
from reglib.readers import CORPORA
from reglib.systems.parallel import scheduler
from reglib.tools.builder import authoring
from reglib.tools.builder.build import build, foresee
from reglib.tools.builder.project import Chapter, Project
from reglib.tools.homework import homework as write_homework


def book(arguments: Namespace) -> None:
    root, out, export = arguments.project or Path(), arguments.out, arguments.export
    shipped = (out or export) and not arguments.project and not (root / "_toc.yml").exists()
    reading = {"feature_columns": arguments.features, "skip_malformed": arguments.skip_malformed}
    reading |= {"forms": arguments.forms, "columns": anchored("columns", arguments.columns)}
    reading |= {"parser": anchored("parser", arguments.parser), "rename": arguments.rename}
    reading |= {"with_text": arguments.with_text}
    if arguments.corpus is None and any(reading.values()):
        raise ReglibError(
            "--features, --columns, --rename, --forms, --parser, --skip-malformed and --with-text "
            "go with --corpus"
        )
    if arguments.corpus is not None and not (out or export):
        raise ReglibError("--corpus needs --out DIR, the folder for that corpus's book")
    if arguments.parameters and not (out or export):
        raise ReglibError("-p needs --out DIR, so that the book's own pages stay as they are")
    given = {k: v for k, v in {**reading, "fine_tune": arguments.fine_tune}.items() if v}
    root, solutions = bundled() if shipped else root, not arguments.no_solutions
    apart = bool(out or shipped or arguments.corpus is not None or arguments.parameters)
    project = Project(root, arguments.quick, arguments.corpus, out, given, solutions, export, apart)
    typed = _typed(arguments.parameters, project.chapters())
    if arguments.corpus is not None and "corpora" in typed:
        raise ReglibError("choose one of --corpus and -p corpora")
    project = _extended(replace(project, parameters=given | typed), arguments.extensions)
    only = [_chapter_name(name) for names in arguments.only for name in names.split(",")]
    if arguments.dry_run:
        return foresee(project, arguments.force, only)
    with scheduler(arguments.scheduler):
        print(f"The book is at {build(project, arguments.force, arguments.strict, only)}")


def _typed(pairs: list[list[str]], chapters: list[Chapter]) -> dict[str, Any]:
    """The values of `-p`."""
    accepted = sorted({name for chapter in chapters for name in chapter.takes})
    if unknown := [name for name, _ in pairs if name not in accepted]:
        raise ReglibError(f"unknown parameter {unknown[0]}. Accepted: {', '.join(accepted)}")
    return {name: anchored(name, as_typed(value)) for name, value in pairs}


def _extended(project: Project, given: str | None) -> Project:
    """The project with its file of extensions, which is run now to see what it declares."""
    file = project.parameters.get("extensions") or given or configured_extensions(project.root)
    load_extensions(file)
    if not file:
        return project
    path = Path(file).expanduser().resolve()
    if path.is_relative_to(project.root) and project.root != bundled():
        path = path.relative_to(project.root)  # the same wherever the project is copied to
    kinds = {"metrics": OWN_METRICS, "systems": OWN_SYSTEMS}
    extends = frozenset(kind for kind, declared in kinds.items() if declared)
    parameters = project.parameters | {"extensions": path.as_posix()}
    return replace(project, parameters=parameters, extends=extends)


def _chapter_name(given: str) -> str:
    return Path(given.strip()).name.removesuffix(".ipynb")


def homework(arguments: Namespace) -> None:
    root = arguments.project or (Path() if Path("_toc.yml").exists() else bundled())
    project, name = Project(root), _chapter_name(arguments.chapter)
    typed = _typed(arguments.parameters, [project.chapter(name)])
    paths = convert("corpora", typed["corpora"], None).values() if "corpora" in typed else ()
    if any(path not in CORPORA for path in paths) or any(map(typed.get, FILES)):
        raise ReglibError("homework takes corpora by name, since a file would not travel with it")
    (project := replace(project, parameters=typed)).check_parameters()
    teachers = write_homework(project.chapter(name), arguments.out)
    print(f"Hand out {arguments.out}. Keep {teachers}, which has the solutions.")


def init(arguments: Namespace) -> None:
    if arguments.update:
        kept = authoring.update(arguments.folder)
        print(f"Updated {arguments.folder}.")
        if kept:
            print(f"The files that it had are in {kept}.")
        return
    authoring.init(arguments.folder)
    print(f"Made {arguments.folder}. Run `make book` or `reglib book` there to build it.")


def new_chapter(arguments: Namespace) -> None:
    path = authoring.new_chapter(arguments.project, arguments.name)
    print(f"Made {path}. The next build includes it.")
