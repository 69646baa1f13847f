"""`reglib book`: decide what to execute, execute it, and render."""

import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from reglib.book.execute import execute
from reglib.book.project import Chapter, Project
from reglib.book.render import render
from reglib.book.results import EXECUTED_VARIABLE
from reglib.errors import DataUnavailable
from reglib.readers import load_corpus, sources_of


def build(project: Project, force: bool = False, strict: bool = False) -> Path:
    """Execute the stale chapters and those marked `always`, render, and return the front page."""
    with _inside(project):
        chapters = project.chapters()
        due: set[str] = set()
        for chapter in chapters:
            reads = chapter.declared.get("reads", [])
            if _must_run(chapter, force) or due.intersection(reads):
                due.add(chapter.name)
        blocked = _lacking_data([c for c in chapters if strict or c.name in due], strict)

        stale = {}
        for chapter in chapters:
            if chapter.name in blocked:
                if chapter.is_stale():
                    stale[chapter.name] = f"its data ({blocked[chapter.name]}) could not be had"
            elif _must_run(chapter, force):
                print(f"{chapter.name}: executing", flush=True)
                execute(chapter, project.output / "_build")
            else:
                absent = any(not s.is_local() for c in chapter.corpora for s in sources_of(c))
                note = "; its data is not available here, so the committed copy is kept"
                print(f"{chapter.name}: up to date{note * absent}", flush=True)
        print("rendering", flush=True)
        return render(project, chapters, stale)


def _must_run(chapter: Chapter, force: bool) -> bool:
    return force or chapter.declared.get("always", False) or chapter.is_stale()


def _lacking_data(chapters: list[Chapter], strict: bool) -> dict[str, str]:
    """Load the data before anything runs. Returns the corpora that each blocked chapter lacks."""
    missing = set()
    for corpus in dict.fromkeys(corpus for chapter in chapters for corpus in chapter.corpora):
        try:
            load_corpus(corpus)
        except DataUnavailable as error:
            if strict:
                raise
            print(f"{corpus} is not available: {error}", flush=True)
            missing.add(corpus)
    blocked = {}
    for chapter in chapters:
        if lacks := ", ".join(corpus for corpus in chapter.corpora if corpus in missing):
            blocked[chapter.name] = lacks
            marked = ", marked as stale" * chapter.is_stale()
            print(f"{chapter.name}: needs {lacks}; keeping the committed copy{marked}", flush=True)
    return blocked


@contextmanager
def _inside(project: Project) -> Iterator[None]:
    """Work in the project's folder, with the user's relative paths still meaning the same."""
    before = os.environ.copy()
    for name in ("REGLIB_MIRROR", "REGLIB_CACHE"):
        if before.get(name):
            os.environ[name] = str(Path(before[name]).expanduser().absolute())
    os.environ[EXECUTED_VARIABLE] = str(project.output / "book")
    try:
        with chdir(project.root):
            yield
    finally:
        os.environ.clear()
        os.environ.update(before)
