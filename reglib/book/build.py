"""`reglib book`: decide what to execute, execute it, and render."""

import os
import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from reglib.book.execute import DoesNotApply, execute, explain
from reglib.book.project import Chapter, Project
from reglib.book.render import render
from reglib.book.results import EXECUTED_VARIABLE
from reglib.book.site import check_folder, publish
from reglib.errors import DataUnavailable
from reglib.paths import bundled
from reglib.readers import load_corpus, sources_of


def build(project: Project, force: bool = False, strict: bool = False) -> Path:
    """Execute the stale chapters and those marked `always`, render, and return the front page."""
    if project.corpus:
        reading = (
            project.parameters.get(name, "") for name in ("feature_columns", "skip_malformed")
        )
        for fault in load_corpus(project.corpus, next(reading), bool(next(reading))).skipped:
            print(f"Skipped: {fault}", flush=True)
    if project.out:
        check_folder(project.out)
    with _inside(project):
        chapters = project.chapters()
        if project.out and not (project.corpus or project.quick):
            _start_from_committed(project, chapters)
        due: set[str] = set()
        for chapter in chapters:
            reads = chapter.declared.get("reads", [])
            if _must_run(chapter, force) or due.intersection(reads):
                due.add(chapter.name)
        needed = [c for c in chapters if (strict or c.name in due) and not project.corpus]
        blocked = _lacking_data(needed, strict)

        stale = {}
        for chapter in chapters:
            if chapter.name in blocked:
                if chapter.is_stale():
                    stale[chapter.name] = f"its data ({blocked[chapter.name]}) could not be had"
            elif _must_run(chapter, force):
                _run(project, chapter)
            else:
                absent = any(not s.is_local() for c in chapter.corpora for s in sources_of(c))
                note = "; its data is not available here, so the committed copy is kept"
                print(f"{chapter.name}: up to date{note * absent}", flush=True)
        print("rendering", flush=True)
        page = render(project, chapters, stale)
    return publish(page.parent, project.out) if project.out else page


def _must_run(chapter: Chapter, force: bool) -> bool:
    return force or chapter.declared.get("always", False) or chapter.is_stale()


def _run(project: Project, chapter: Chapter) -> None:
    """On a user's corpus, a chapter that cannot apply becomes a page that says why."""
    reason = chapter.declared.get("published_only") if project.corpus else None
    if not reason:
        print(f"{chapter.name}: executing", flush=True)
        try:
            execute(chapter, project.output / "_build")
        except DoesNotApply as error:
            if not project.corpus:
                raise
            reason = error.reason
    if reason:
        print(f"{chapter.name}: does not apply. {reason}", flush=True)
        explain(chapter, reason)


def _start_from_committed(project: Project, chapters: list[Chapter]) -> None:
    for chapter in chapters:
        committed = project.root / "book" / chapter.executed.name
        if committed.exists() and chapter.is_stale():
            chapter.executed.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(committed, chapter.executed)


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
        # An installed package is no place to work in; the current folder may hold stored runs.
        with chdir("." if project.root == bundled() else project.root):
            yield
    finally:
        os.environ.clear()
        os.environ.update(before)
