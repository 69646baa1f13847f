"""Start a project of one's own, and add a chapter to it."""

import re
import shutil
from pathlib import Path

import nbformat
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from reglib.book.project import SETTINGS, Project
from reglib.errors import ReglibError
from reglib.paths import bundled, visible_files

_PART = "Your chapters"
_PARAMETERS = """\
corpora = "sample"  # names or paths, separated by commas
folds = 5  # parts of the cross-validation"""
_SETUP = """\
from reglib import plots
from reglib.book import start
from reglib.display import say, with_interval
from reglib.evaluation import accuracy, sweep, tally
from reglib.splits import folds as make_folds
from reglib.systems import FrequencyTable

run = start(globals(), corpora="sample", folds=5)"""
_STUDY = """\
slots = run.slots(needs=["markables_to_full_np"])
models = {"no features": [], "distance": ["markables_to_full_np"]}
protocols = run.split_by(slots, run.folds)
scores = {}
for name, rows in slots.items():
    splits = make_folds(rows, protocols[name], k=run.folds)
    scores[name] = accuracy(tally(sweep(FrequencyTable(), rows, models, splits), rows))"""
_FIGURE = """\
axes = plots.panels(scores, height=1.2)
for name, ax in axes.items():
    plots.dots(ax, scores[name])
plots.finish(axes, x="Accuracy (%)")"""
_SUMMARY = """\
for found in scores.values():
    say(f"With distance, the accuracy is {with_interval(found.loc['distance'])} percent.")
run.footer()"""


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


def new_chapter(root: Path, title: str) -> Path:
    """Write a small working notebook, and list it in `_toc.yml`. Overwrites nothing."""
    title = title.strip().removesuffix(".ipynb")
    if not re.fullmatch(r"[^\W_][\w -]{0,59}", title):
        raise ReglibError(
            f"cannot call a chapter {title!r}: use up to 60 letters, digits, spaces and hyphens"
        )
    project, name = Project(root), "-".join(title.lower().split())
    if not isinstance(contents := project.contents(), dict):
        raise ReglibError("_toc.yml is not a table of contents")
    pages = [path for folder in ("notebooks", "book") for path in (project.root / folder).glob("*")]
    if taken := [path for path in pages if path.stem.lower() == name]:
        raise ReglibError(f"{taken[0]} exists already; choose another name")

    if "parts" in contents:
        captions = [part.get("caption") for part in contents["parts"]]
        if _PART not in captions:
            at = captions.index("Reference") if "Reference" in captions else len(captions)
            contents["parts"].insert(at, {"caption": _PART, "numbered": 1, "chapters": []})
        listed = next(part for part in contents["parts"] if part.get("caption") == _PART)
    else:
        listed = contents
    listed.setdefault("chapters", []).append({"file": f"book/{name}"})

    path = project.root / "notebooks" / f"{name}.ipynb"
    path.parent.mkdir(exist_ok=True)
    nbformat.write(_template(re.sub("[-_]", " ", title[0].upper() + title[1:])), path)
    text = yaml.safe_dump(contents, sort_keys=False, allow_unicode=True)
    (project.root / "_toc.yml").write_text(text, encoding="utf-8")
    return path


def _template(title: str) -> nbformat.NotebookNode:
    figure = {
        "figure": {"caption": "Accuracy with and without distance, with 95% intervals."},
        "image": {"alt": "A dot and an interval for each of two models."},
    }
    cells = [
        new_markdown_cell(
            f"# {title}\n\nDoes the distance to the last full mention predict the form?"
        ),
        new_code_cell(_PARAMETERS, metadata={"tags": ["parameters"]}),
        new_code_cell(_SETUP, metadata={"tags": ["hide-input"]}),
        new_markdown_cell("Each model predicts the most frequent form for its features' values."),
        new_code_cell(_STUDY),
        new_code_cell(_FIGURE, metadata={"mystnb": figure}),
        new_code_cell(_SUMMARY, metadata={"tags": ["remove-input"]}),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})
