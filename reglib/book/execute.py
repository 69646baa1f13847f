"""Execute one chapter with papermill, and replace its copy only if that succeeds."""

import logging
import sys
import tempfile
from base64 import b64decode, b64encode
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook
from PIL import Image

from reglib.book.project import Chapter
from reglib.book.results import FORMAT, MIME
from reglib.display import literal
from reglib.errors import ReglibError

_REFUSALS = ("ReglibError", "SystemUnavailable")


class DoesNotApply(ReglibError):
    """A chapter stopped with one of the library's own explanations, which is the `reason`."""

    reason: str


def explain(chapter: Chapter, reason: str) -> None:
    """Put a page in the chapter's place that says why it does not apply to the corpus."""
    texts = [cell.source for cell in chapter.source.cells if cell.cell_type == "markdown"]
    title = texts[0].splitlines()[0] if texts else f"# {literal(chapter.name)}"
    text = f"{title}\n\n**This chapter does not apply to this corpus.** {literal(reason)}"
    page = new_notebook(cells=[new_markdown_cell(text)])
    _tidy(page, chapter, chapter.stamp())
    chapter.executed.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(page, chapter.executed)


def execute(chapter: Chapter, scratch_root: Path) -> None:
    """Run in the current folder. A crash names the cell, and leaves the previous copy in place."""
    import papermill
    from nbclient.exceptions import DeadKernelError

    logging.getLogger("papermill").setLevel(logging.ERROR)  # `start` checks the parameters
    stamp = chapter.stamp()  # before the run, so that an edit made during it counts as stale
    scratch_root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch_root) as scratch:
        draft = Path(scratch, chapter.executed.name)
        try:
            notebook = papermill.execute_notebook(
                deepcopy(chapter.source),
                Path(scratch, "running.ipynb"),
                parameters=chapter.overrides,
                kernel_name="python3",
                progress_bar=sys.stderr.isatty(),
                extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
            )
        except papermill.PapermillExecutionError as error:
            crash = _crash(chapter, error.source, f"{error.ename}: {error.evalue}")
            if error.ename in _REFUSALS:
                refusal = DoesNotApply(str(crash))
                refusal.reason = error.evalue
                raise refusal from error
            raise crash from error
        except DeadKernelError as error:
            cells = nbformat.read(Path(scratch, "running.ipynb"), as_version=4).cells
            started = [cell for cell in cells if cell.metadata.papermill.status != "pending"]
            raise _crash(chapter, started[-1].source, "the kernel died; out of memory?") from error
        _tidy(notebook, chapter, stamp)
        nbformat.write(notebook, draft)
        chapter.executed.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(chapter.executed)


def _crash(chapter: Chapter, source: str, cause: str) -> ReglibError:
    numbers = [n for n, cell in enumerate(chapter.source.cells, 1) if cell.source == source]
    cell = f"cell {numbers[0]}" if numbers else "the injected parameters"
    return ReglibError(
        f"notebooks/{chapter.name}.ipynb failed in {cell}:\n\n{source}\n\n{cause}\n"
        "Its previous executed copy is unchanged."
    )


def _tidy(notebook: nbformat.NotebookNode, chapter: Chapter, stamp: str) -> None:
    """Take out timings and warnings, gather the results, and drop what this run makes untrue."""
    record: dict[str, Any] = {"format": FORMAT, "stamp": stamp, "published": False, "results": {}}
    for cell in notebook.cells:
        for noise in ("papermill", "execution"):
            cell.metadata.pop(noise, None)
        if not cell.metadata.get("tags"):
            cell.metadata.pop("tags", None)
        for output in list(cell.get("outputs", [])):
            if output.get("name") == "stderr":
                print(f"{chapter.name}: {output.text}", end="", file=sys.stderr)
                cell.outputs.remove(output)
            elif picture := output.get("data", {}).get("image/png"):
                output.data["image/png"] = _smaller(picture)
            elif message := output.get("data", {}).get(MIME):
                record["results"] |= message.get("results", {})
                record |= {key: value for key, value in message.items() if key != "results"}
                cell.outputs.remove(output)
    if record.get("contradicted"):
        print(f"{chapter.name}: its results contradict some of its prose, which is left out")

    if not record["published"]:
        notebook.cells = [
            c for c in notebook.cells if "published" not in c.metadata.get("tags", [])
        ]
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if chapter.overrides and "parameters" in tags:
            cell.metadata.tags = ["parameters", "remove-cell"]
        if "injected-parameters" in tags:
            cell.id = "injected-parameters"
            if chapter.project.corpus:  # the page names the corpus, and need not show its path
                cell.source = ""
                cell.metadata.tags = ["remove-cell"]
        finding = cell.metadata.pop("reglib", {}).get("finding")
        if finding and record["published"] and not record.get("contradicted"):
            figure = cell.metadata.setdefault("mystnb", {}).setdefault("figure", {})
            figure["caption"] = f"**{finding}** {figure.get('caption', '')}"
    notebook.metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
        "reglib": {"run": record},
    }


def _smaller(picture: str) -> str:
    """With a palette, a plot takes a third of the room."""
    image = Image.open(BytesIO(b64decode(picture))).convert("RGB")
    image.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        saved := BytesIO(), "PNG", optimize=True
    )
    return b64encode(saved.getvalue()).decode()
