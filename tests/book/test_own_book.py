"""The whole book on a user's corpus: each section is there with its results, or gives the reason."""

import re

import pytest
from bs4 import BeautifulSoup

from reglib import load_corpus
from reglib.book.results import read_notebook
from reglib.disk.paths import bundled
from reglib.tools.builder.project import Project
from reglib.tools.cli import main

pytestmark = pytest.mark.slow

# These are about the book's own corpora.
STORED = ("generative-models", "gender", "words", "in-advance", "tables-2023", "claims", "findings")


def treebank(boat):
    """Without paragraphs, and with names that are markup."""
    text = boat.replace("# newpar\n", "")
    texts = (text.replace("id = boat\n", f"id = <text>{n}|$\n") for n in "abc")
    return "$my <text>$.conllu", "".join(texts), "Across a paragraph break"


def tiny(boat):
    """Six documents in two genres."""
    files = (bundled("data", "sample", f"{genre}.txt") for genre in ("news", "stories"))
    parts = (re.split("(?m)^(?=# doc:)", file.read_text(encoding="utf-8"))[1:4] for file in files)
    text = re.sub("# split:.*\n", "", "".join(map("".join, parts)))
    return "tiny.txt", text, "Accuracy by corpus and genre"


def table(boat):
    """Without text."""
    rows = load_corpus("sample").mentions[["doc", "chain", "form", "role", "sentence"]]
    return "rows.csv", rows.to_csv(index=False), "What the placeholders give away"


@pytest.mark.parametrize("corpus", [treebank, tiny, table])
def test_the_whole_study_runs(corpus, tmp_path, boat, capsys):
    (name, text, impossible), out = corpus(boat), tmp_path / "site"
    (path := tmp_path / name).write_text(text, encoding="utf-8")
    assert main(["book", str(bundled()), "--quick", "--corpus", str(path), "--out", str(out)]) == 0
    printed = capsys.readouterr()
    assert not printed.err
    too_small = [] if corpus is table else ["bayesian-comparison"]
    refused = set(re.findall(r"(?m)^(.*): does not apply", printed.out))
    assert refused == {"language-models", "human-variation", *too_small, *STORED}
    omitted = []
    for chapter in Project(bundled()).chapters():
        for cell in read_notebook(out / "_sources" / "book" / chapter.executed.name).cells:
            assert "published" not in cell.metadata.get("tags", [])
        html = (out / "book" / f"{chapter.name}.html").read_text(encoding="utf-8")
        assert "<text>" not in html
        page = BeautifulSoup(html, "html.parser").article
        assert not any("diamond" in caption.text for caption in page.select("figcaption"))
        for section in page.select("section:not(:has(section))"):
            if "This section is left out, because" in section.text:
                said = [p for p in section.select("p") if not p.text.startswith("Executed with")]
                assert len(said) == 1 and not section.select("table, img")
                omitted.append(section.select_one("h2, h3").text.rstrip("#"))
    assert impossible in omitted
    assert "The errors in context" not in omitted
    if corpus is tiny:  # one test document
        page = (out / "book" / "grec-revisited.html").read_text(encoding="utf-8")
        assert not re.search(r"<td>[\d.]+ \([\d.]+ to ", page)
        assert "<p>The test documents are too few to tell" in page


@pytest.mark.parametrize("options", [[], ["--with-text"]])
def test_a_site_quotes_the_corpus_only_when_asked(tmp_path, options):
    project = tmp_path / "mine"
    assert main(["init", str(project)]) == 0
    contents = "format: jb-book\nroot: book/grec-revisited\nchapters:\n- file: book/tables-2023\n"
    (project / "_toc.yml").write_text(contents)
    text = bundled("data", "sample", "news.txt").read_text(encoding="utf-8")
    (path := tmp_path / "own.txt").write_text(text.replace("]", "] zqzq"), encoding="utf-8")
    out = tmp_path / "site"
    assert main(["book", str(project), "--corpus", str(path), "--out", str(out), *options]) == 0
    quoting = [f for f in out.rglob("*") if f.is_file() and b"zqzq" in f.read_bytes()]
    assert bool(quoting) == bool(options)


def test_a_table_with_other_column_names_serves_the_book_and_predict(tmp_path, capsys):
    name, text, _ = table(None)
    (path := tmp_path / name).write_text(text.replace("doc,chain,", "story,entity,", 1))
    rename, out = ["--rename", "story=doc,entity=chain"], tmp_path / "site"
    only = ["--only", "first-study", "--out", str(out)]
    assert main(["book", str(bundled()), "--corpus", str(path), *rename, *only]) == 0
    page = (out / "book" / "first-study.html").read_text(encoding="utf-8")
    assert "does not apply" not in capsys.readouterr().out and "story=doc" in page

    (gaps := tmp_path / "gaps.txt").write_text(
        "[Nora|n name subject] left, and [?|n ? subject] ran."
    )
    assert main(["predict", str(gaps), "--train-corpus", str(path), *rename]) == 0
    assert "Nora left, and [n: " in capsys.readouterr().out
