"""The chapter on human variation as homework, for a class that can download nothing."""

from reglib import load_corpus
from reglib.book.results import read_notebook
from reglib.disk.paths import bundled
from reglib.evaluation import writer_counts
from reglib.tools.builder.execute import execute
from reglib.tools.builder.project import Project
from reglib.tools.cli import main


def test_the_invented_answers_are_for_the_slots_of_the_sample():
    invented = load_corpus(bundled("data", "examples", "invented-answers.csv"))
    columns = ["doc", "chain", "form", "role", "sentence"]
    slots = load_corpus("sample").slots[columns]
    assert invented.slots[columns].to_numpy().tolist() == slots.to_numpy().tolist()
    assert writer_counts(invented).sum(axis=1).tolist() == [20] * len(slots)


def test_the_homework_on_the_sample_needs_no_data_and_says_what_it_has(tmp_path, monkeypatch):
    monkeypatch.setenv("REGLIB_MIRROR", str(tmp_path / "no-data"))
    monkeypatch.setenv("REGLIB_CACHE", str(tmp_path / "cache"))
    out = tmp_path / "week6"
    options = ["--out", str(out), "-p", "corpora", "sample"]
    assert main(["homework", "human-variation", str(bundled()), *options]) == 0
    cells = read_notebook(out / "human-variation.ipynb").cells
    assert [cell.id for cell in cells if cell.id.startswith("check-")] == ["check-1", "check-2"]
    assert (out / "library/reglib/_bundled/data/examples/invented-answers.csv").is_file()

    project = Project(bundled(), parameters={"corpora": "sample"}, apart=True)
    execute(chapter := project.chapter("human-variation"))
    assert chapter.corpora == ["sample"]  # so a build fetches nothing for it
    assert "The answers in this run are invented" in str(
        [cell.get("outputs") for cell in read_notebook(chapter.executed).cells]
    )
