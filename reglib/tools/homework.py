"""`reglib homework`: a chapter's exercises in nbgrader's format, for students and for their teacher."""

import re
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from reglib.book.answers import accepted_for
from reglib.book.results import record_of
from reglib.disk.files import copy_files, visible_files
from reglib.disk.paths import beside
from reglib.errors import ReglibError
from reglib.tools.builder.execute import execute
from reglib.tools.builder.library_copy import write_library, write_records
from reglib.tools.builder.plan import expected_minutes
from reglib.tools.builder.project import Chapter
from reglib.tools.builder.site import plain_source

_LEAST_SECONDS = 120  # that a cell may run while it is marked
_STUB = "# YOUR CODE HERE"
_HOW = """\
> **Homework.** Run the cells in order, and do the exercises at the end. Put each result in the
> variable that its cell names, and then run the check below it. The checks hold only for the
> parameters as they are here. Do not rename this file, and do not copy an exercise's cell or its
> check: the marking program would then give you no marks. You may add new cells."""
_OTHER_VALUES = """\
> Your teacher has chosen the parameters. Where the text names a corpus or says "by default", it
> speaks of the book's own run."""


@dataclass
class Exercise:
    """Solution cells in a row. `about` is the first one's `homework` metadata."""

    number: int
    about: dict[str, Any]
    solution: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"answer_{self.number}"

    def answer_cell(self, solved: bool) -> NotebookNode:
        start = [self.about.get("starter", "").strip()]
        start += [f"{self.name} = None  # {self.about['asks']}"] if "asks" in self.about else []
        result = [f"{self.name} = {self.about['answer']}"] if "answer" in self.about else []
        solution = "\n".join(["### BEGIN SOLUTION", *self.solution, *result, "### END SOLUTION"])
        source = "\n\n".join(filter(None, [*start, solution if solved else _STUB]))
        return _graded(source, f"answer-{self.number}", solution=True)

    def check_cells(self, results: dict[str, Any]) -> list[NotebookNode]:
        """The check, if the solution has given an answer on this data."""
        if results.get(self.name) is None:
            return []
        if "check" in self.about:
            source = re.sub(r"\banswer\b", self.name, self.about["check"]).rstrip()
            source += '\nprint("That is right.")'
        else:
            within = self.about.get("within", 0)
            accepted = accepted_for(results[self.name], within)
            options = f", within={within}" if within else ""
            if hint := self.about.get("hint"):
                options += f", hint={hint!r}"
            source = f'from reglib.book import check\n\ncheck({self.name}, "{accepted}"{options})'
        return [_graded(source, f"check-{self.number}", grade=True, locked=True, points=1)]


def homework(chapter: Chapter, out: Path) -> Path:
    """Write the folder to hand out. Returns the teacher's copy, which lies beside it."""
    out = out.expanduser().resolve()
    teachers = out.with_name(f"{out.name}-teacher")
    for folder in (out, teachers):
        if folder.is_file() or visible_files(folder):
            raise ReglibError(f"{folder} exists already; choose another --out, or remove it")
    parts = _parts(chapter)
    began = time.perf_counter()
    results = _solve(chapter, parts)
    # A student's cell may have to fit what came from the cache here.
    needed = max(time.perf_counter() - began, 60 * expected_minutes(chapter))
    with TemporaryDirectory() as scratch:
        write_library(Path(scratch), [chapter])
        text = beside(__file__, ".md").format(notebook=chapter.executed.name)
        Path(scratch, "README.md").write_text(text, encoding="utf-8")
        nbformat.write(
            _notebook(chapter, parts, results, False), Path(scratch, chapter.executed.name)
        )
        copy_files(["."], Path(scratch), out)
    (source := teachers / "source" / chapter.name).mkdir(parents=True)
    nbformat.write(_notebook(chapter, parts, results, True), source / chapter.executed.name)
    config = 'c = get_config()  # noqa: F821\nc.CourseDirectory.course_id = "reglib"\n'
    config += (
        f"c.Execute.timeout = {max(_LEAST_SECONDS, round(3 * needed))}  # seconds for one cell\n"
    )
    config += "c.Execute.interrupt_on_timeout = True  # and go on to mark the other cells\n"
    (teachers / "nbgrader_config.py").write_text(config, encoding="utf-8")
    return teachers


def _parts(chapter: Chapter) -> list[NotebookNode | Exercise]:
    """The chapter's cells up to its last exercise, with its parameters written in."""
    parts: list[NotebookNode | Exercise] = []
    exercises: list[Exercise] = []
    for cell in plain_source(chapter, chapter.project.chapters()).cells:
        tags = cell.metadata.get("tags", [])
        if "parameters" in tags:
            cell.source = _with_values(cell.source, chapter.overrides)
        if "published" in tags and chapter.overrides:
            continue
        if "in-short" in tags and chapter.overrides:  # its answer is about the published run
            cell.source = re.split(r"\n> *\n", cell.source)[0]
        if "solution" not in tags:
            cell.metadata.pop("reglib", None)
            parts.append(cell)
        elif cell.cell_type == "code" and "run.interpret(" not in cell.source:
            if not parts or not isinstance(parts[-1], Exercise):
                about = cell.metadata.get("reglib", {}).get("homework", {})
                exercises.append(Exercise(len(exercises) + 1, about))
                parts.append(exercises[-1])
            exercises[-1].solution.append(cell.source)
    if not exercises:
        raise ReglibError(f"{chapter.name} has no exercise, since no code cell is tagged solution")
    last = next(at for at, part in enumerate(parts) if part is exercises[-1])
    return parts[: last + 1]


def _with_values(source: str, values: dict[str, Any]) -> str:
    lines = source.split("\n")
    for name, value in values.items():
        at = next((n for n, line in enumerate(lines) if line.startswith(f"{name} =")), len(lines))
        lines[at : at + 1] = [f"{name} = {value!r}"]
    return "\n".join(lines)


def _solve(chapter: Chapter, parts: list[NotebookNode | Exercise]) -> dict[str, Any]:
    """Execute the teacher's copy, to learn the answers."""
    cells = []
    for part in parts:
        if not isinstance(part, Exercise):
            cells.append(part)
            continue
        cells.append(part.answer_cell(solved=True))
        if "answer" in part.about:
            value = "True" if "check" in part.about else part.name
            cells.append(new_code_cell(f"run.record({part.name}={value})"))
    with TemporaryDirectory() as scratch:
        write_records(chapter, Path(scratch))
        notebook = new_notebook(cells=cells, metadata=chapter.source.metadata)
        solved = replace(chapter, source=notebook, executed=Path(scratch, chapter.executed.name))
        execute(solved)
        record = record_of(solved.executed)
    if reason := record.get("does_not_apply"):
        raise ReglibError(f"{chapter.name} does not apply to this data. {reason}")
    return record["results"]


def _notebook(
    chapter: Chapter, parts: list[NotebookNode | Exercise], results: dict[str, Any], solved: bool
) -> NotebookNode:
    cells: list[NotebookNode] = []
    for part in parts:
        if isinstance(part, Exercise):
            cells += [part.answer_cell(solved), *part.check_cells(results)]
        else:
            cells.append(part)
    how = f"{_HOW}\n>\n{_OTHER_VALUES}" if chapter.overrides else _HOW
    cells.insert(1, new_markdown_cell(how, id="how-to-do-it"))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def _graded(source: str, name: str, **role: Any) -> NotebookNode:
    flags = dict.fromkeys(("grade", "locked", "solution", "task"), False)
    marks = flags | {"grade_id": name, "schema_version": 3} | role
    return new_code_cell(source, id=name, metadata={"nbgrader": marks})
