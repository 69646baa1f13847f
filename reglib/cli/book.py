"""Commands that make and build a book."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from reglib.cli.options import add_reading, add_scheduler, scheduler_of
from reglib.errors import ReglibError
from reglib.paths import bundled


def add_commands(commands: Any) -> None:
    book = commands.add_parser("book", help="execute the stale chapters and render the book")
    book.add_argument("project", nargs="?", type=Path, metavar="DIR", help="default: this folder")
    book.add_argument("--corpus", metavar="PATH", help="run the study on this corpus instead")
    book.add_argument(
        "--out", type=Path, metavar="DIR", help="put the site here, and change no page"
    )
    book.add_argument("--force", action="store_true", help="execute every chapter")
    book.add_argument("--strict", action="store_true", help="fail if a chapter's data is missing")
    book.add_argument("--quick", action="store_true", help="small settings, built in _build/quick")
    book.add_argument(
        "--no-solutions", action="store_true", help="leave out the exercises' answers"
    )
    book.add_argument("--fine-tune", action="store_true", help="train language models where needed")
    add_scheduler(book)
    add_reading(book)
    book.set_defaults(run=_book)

    init = commands.add_parser("init", help="copy the book into a new project folder")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.set_defaults(run=_init)

    new = commands.add_parser("new-chapter", help="add a notebook, and list it in the contents")
    new.add_argument("name", metavar="NAME", help="such as my-question")
    new.add_argument("project", nargs="?", type=Path, default=Path(), metavar="DIR")
    new.set_defaults(run=_new_chapter)


def _book(arguments: Namespace) -> None:
    from reglib.book.build import build
    from reglib.book.project import Project

    root = arguments.project or Path()
    if arguments.out and not arguments.project and not (root / "_toc.yml").exists():
        root = bundled()
    reading = {"feature_columns": arguments.features, "skip_malformed": arguments.skip_malformed}
    if arguments.corpus is None and any(reading.values()):
        raise ReglibError("--features and --skip-malformed go with --corpus")
    if arguments.corpus is not None and not arguments.out:
        raise ReglibError("--corpus needs --out DIR, the folder for that corpus's book")
    project = Project(
        root,
        arguments.quick,
        corpus=arguments.corpus,
        out=arguments.out,
        parameters={k: v for k, v in {**reading, "fine_tune": arguments.fine_tune}.items() if v},
        solutions=not arguments.no_solutions,
    )
    with scheduler_of(arguments):
        print(f"The book is at {build(project, arguments.force, arguments.strict)}")


def _init(arguments: Namespace) -> None:
    from reglib.book.authoring import init

    init(arguments.folder)
    print(f"Made {arguments.folder}. Run `reglib book` there to build it.")


def _new_chapter(arguments: Namespace) -> None:
    from reglib.book.authoring import new_chapter

    print(f"Made {new_chapter(arguments.project, arguments.name)}. The next build includes it.")
