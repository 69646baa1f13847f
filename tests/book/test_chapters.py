"""The shipped notebooks, their committed copies, and the package that carries them."""

import ast
import os
import re
import subprocess
import sys
import zipfile

import papermill
import pytest

from reglib.book.parameters import code_of
from reglib.book.results import read_notebook, record_of
from reglib.disk.paths import bundled
from reglib.experiment.runs import _identity, read_run
from reglib.tools.builder.project import Project

CHAPTERS = Project(bundled()).chapters()
each_chapter = pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.name)


def test_every_notebook_is_in_the_book():
    names = {path.stem for path in bundled("notebooks").glob("*.ipynb")}
    assert {chapter.name for chapter in CHAPTERS} == names


@each_chapter
def test_a_source_is_clean_and_its_defaults_are_the_published_values(chapter):
    code = [cell for cell in chapter.source.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    seen = papermill.inspect_notebook(bundled("notebooks", f"{chapter.name}.ipynb"))
    defaults = {name: ast.literal_eval(p["default"]) for name, p in seen.items()}
    pinned = f', written_for="{code_of(defaults)}"' if defaults else ""
    assert code[bool(seen)].source.endswith(f"run = start(globals(){pinned})")


@each_chapter
def test_a_chapters_code_is_plain(chapter):
    for cell in (cell for cell in chapter.source.cells if cell.cell_type == "code"):
        assert not re.search(r"100 \* |if run\.published:|lambda \*_|\b[cm] (=|in) ", cell.source)
        if "run.interpret(" in cell.source:
            assert "provided=[" not in cell.source
            assert {"published", "solution"} & set(cell.metadata.tags)
        else:  # only `run.interpret` lets a cell's steps fail on another corpus
            assert "published" not in cell.metadata.get("tags", [])


@pytest.mark.parametrize(
    "chapter", [c for c in CHAPTERS if c.name != "index"], ids=lambda c: c.name
)
def test_a_chapter_opens_with_its_answer_and_has_a_conclusion(chapter):
    cells = read_notebook(chapter.executed).cells
    assert cells[1].source.startswith(":::{admonition} In short")
    assert len(cells[1].source.split("\n\n")) == 3  # the heading, the question and the answer
    assert any(re.search("(?m)^## Conclusion", cell.source) for cell in cells)


@each_chapter
def test_a_failed_condition_can_withhold_only_one_paragraph(chapter):
    code = "\n".join(cell.source for cell in chapter.source.cells if cell.cell_type == "code")
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "run.interpret":
            assert "\n\n" not in ast.get_source_segment(code, node.args[0])


@each_chapter
def test_the_committed_copy_is_whole_and_agrees_with_its_prose(chapter):
    record = record_of(chapter.executed)
    assert record["published"]
    assert record["results"]
    assert not record.get("contradicted")
    assert not [sought for sought in record["inputs"] if re.match(r"opened (?!<)", sought)]
    assert chapter.executed.stat().st_size < 1_000_000
    for cell in read_notebook(chapter.executed).cells:
        if "figure" in cell.metadata.get("mystnb", {}) and "remove-cell" not in str(cell.metadata):
            assert any("image/png" in output.get("data", {}) for output in cell.outputs)
        for output in cell.get("outputs", []):
            if "image/png" in output.get("data", {}):
                assert cell.metadata.mystnb.image.alt
                assert cell.metadata.mystnb.figure.caption
            assert not re.search(r"\bnan\b", output.get("data", {}).get("text/markdown", ""))


def test_every_stored_run_of_a_causal_model_is_found_by_a_chapter():
    found = {
        sought.split()[-1]
        for chapter in CHAPTERS
        for sought, state in record_of(chapter.executed)["inputs"].items()
        if state and ".causal-lm " in sought
    }
    paths = bundled("data", "runs").glob("*.causal-lm.*")
    assert found == {_identity(read_run(path).about) for path in paths} != set()


def run(name, tmp_path, **parameters):
    source = bundled("notebooks", f"{name}.ipynb")
    return papermill.execute_notebook(
        source, tmp_path / "out.ipynb", parameters, progress_bar=False
    )


@pytest.mark.slow
def test_a_misspelt_parameter_stops_the_run(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError) as error:
        run("first-study", tmp_path, corpus="gum")
    assert (
        error.value.evalue == "unknown parameter corpus. Accepted: corpora, protocol, folds, forms"
    )


@pytest.mark.slow
@pytest.mark.skipif(not bundled(".git").exists(), reason="needs a git checkout")
def test_an_install_from_git_carries_the_book_and_its_runs(tmp_path):
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--target", tmp_path]
    install = [sys.executable, "-m", "pip", "install", *options, f"git+{bundled().as_uri()}"]
    subprocess.run(install, check=True)
    code = "from reglib.tools.cli import main; main('evaluate sample --system roberta'.split())"
    found = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert "stored predictions" in found.stdout, found.stderr
    for part in (
        "_toc.yml",
        "notebooks/findings.ipynb",
        "book/commands.md",
        "data/sample/news.txt",
    ):
        assert (tmp_path / "reglib" / "_bundled" / part).is_file()


@pytest.mark.slow
def test_a_wheel_makes_a_project_and_builds_it(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=bundled(), check=True)
    site, project = tmp_path / "site", tmp_path / "mine"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    installed = sorted(site.rglob("*"))
    settings = {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
    environment = os.environ | settings | {"REGLIB_MIRROR": str(tmp_path / "no-data")}

    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    where = python("-c", "from reglib.disk.paths import bundled; print(bundled())")
    assert where.stdout.strip() == str(site / "reglib" / "_bundled")
    assert python("-m", "reglib", "init", "mine").returncode == 0
    assert "already has" in python("-m", "reglib", "init", "mine").stderr
    built = python("-m", "reglib", "book", "--out", "public")
    assert built.returncode == 0, built.stderr
    assert "first-study: executing" in built.stdout
    for chapter in CHAPTERS:
        assert (tmp_path / "public" / "book" / f"{chapter.name}.html").is_file()
    assert (project / "notebooks" / "first-study.ipynb").is_file()
    assert sorted(site.rglob("*")) == installed


def imported_by(chapter):
    code = "\n".join(cell.source for cell in chapter.source.cells if cell.cell_type == "code")
    nodes = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ImportFrom)]
    assert not re.search(r"(?m)^ *import reglib\.", code)
    return {(n.module, a.name) for n in nodes if n.module.startswith("reglib") for a in n.names}


@each_chapter
def test_a_chapter_imports_only_what_the_manual_shows(chapter, documented):
    shown = {(module, name.partition("(")[0]) for module, name in documented}
    assert imported_by(chapter) <= shown
