"""Render the executed chapters and the pages as HTML."""

import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from reglib.book.project import SETTINGS, Chapter, Project, read_notebook
from reglib.errors import ReglibError
from reglib.paths import visible_files


def render(project: Project, chapters: list[Chapter], stale: Mapping[str, str]) -> Path:
    """Build from a staged copy, so that marking a page as stale changes no committed file."""
    build = project.output / "_build"
    staged = build / "source"
    for folder in (staged, build / "html", build / ".doctrees"):
        shutil.rmtree(folder, ignore_errors=True)
    for file in visible_files(project.root / "book"):
        copy = staged / file.relative_to(project.root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    for name in SETTINGS:
        shutil.copyfile(project.root / name, staged / name)
    for chapter in chapters:
        page = _page(chapter, stale.get(chapter.name))
        if not project.solutions:
            page.cells = [c for c in page.cells if "solution" not in c.metadata.get("tags", [])]
        nbformat.write(page, staged / "book" / chapter.executed.name)

    jupyter_book = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    options = ["--path-output", str(project.output), "--warningiserror", "--keep-going", "--quiet"]
    command = [*jupyter_book, "build", str(staged), *options]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise ReglibError(f"Jupyter Book could not render the book:\n{done.stderr}")
    return build / "html" / "index.html"


def _page(chapter: Chapter, stale_because: str | None) -> nbformat.NotebookNode:
    if not chapter.executed.exists():
        text = f"# {chapter.name}\n\nThis chapter is not available, because {stale_because}."
        return new_notebook(cells=[new_markdown_cell(text)])
    page = read_notebook(chapter.executed)
    # Jupyter Book itself renders a crashed or unexecuted notebook without a word.
    for number, cell in enumerate(page.cells, 1):
        if cell.cell_type == "code" and cell.source.strip():
            crashed = any(output.output_type == "error" for output in cell.outputs)
            if crashed or cell.execution_count is None:
                raise ReglibError(
                    f"cell {number} of {chapter.executed} crashed or was never executed; "
                    "run `reglib book --force`"
                )
    if stale_because:
        warning = (
            ":::{warning}\nThis page is stale: its code, parameters or data have changed since it "
            f"was executed. It could not be executed again, because {stale_because}.\n:::"
        )
        page.cells.insert(1, new_markdown_cell(warning))
    return page
