import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score

from reglib import FORMS, ReglibError, load_corpus
from reglib.display import published
from reglib.evaluation import FEWEST_DOCUMENTS, OVERALL, evaluate, with_gold

form = st.sampled_from(FORMS)


def score(rows):
    return evaluate(rows, measure=None)


@given(st.lists(st.tuples(st.sampled_from("abc"), form, form), min_size=1, max_size=30))
def test_agrees_with_scikit_learn(rows):
    table = pd.DataFrame(rows, columns=["doc", "gold", "predicted"]).reset_index(names="mention")
    pair, lenient = (table.gold, table.predicted), {"zero_division": 0}
    names = {"labels": ["name"], "average": "macro", **lenient}
    expected = {
        "accuracy": accuracy_score(*pair),
        "macro_f1": f1_score(*pair, average="macro", **lenient),
        "weighted_f1": f1_score(*pair, average="weighted", **lenient),
        "precision_name": precision_score(*pair, **names),
        "recall_name": recall_score(*pair, **names),
    }
    assert score(table).value[list(expected)].to_dict() == pytest.approx(expected)


def test_a_difference_is_paired():
    sample = load_corpus("sample")
    rows = with_gold(
        sample.mentions.query("eligible")[["mention"]].assign(predicted="name"), sample
    )

    def minus(other):
        return evaluate(pd.concat([rows.assign(system="a"), other.assign(system="b")]), minus="b")

    assert (minus(rows[::-1])[["value", "low", "high"]] == 0).all(axis=None)
    assert score(rows).high["accuracy"] > score(rows).low["accuracy"]
    with pytest.raises(ReglibError, match="the same mentions"):
        minus(rows[1:])


def marked(*documents):
    """Each document is a list of (gold, predicted)."""
    rows = [(doc, *pair) for doc, pairs in enumerate(documents) for pair in pairs]
    return pd.DataFrame(rows, columns=["doc", "gold", "predicted"]).reset_index(names="mention")


RIGHT = [("pronoun", "pronoun"), ("name", "name")]


@pytest.mark.parametrize("holding", [1, FEWEST_DOCUMENTS])
def test_a_resample_that_lacks_a_form_does_not_stretch_an_interval(holding):
    missed = score(marked(*[[*RIGHT, ("description", "name")]] * holding, *[RIGHT] * 30))
    found = score(marked(*[[*RIGHT, ("description", "description")]] * holding, *[RIGHT] * 30))
    ends = [missed.high["macro_f1"], found.low["recall_description"]]
    if holding == 1:
        assert pd.isna(ends).all()
    else:
        assert ends[0] <= 2 / 3 and ends[1] == 1
    assert missed.low["accuracy"] < missed.value["accuracy"]


def test_too_few_documents_give_no_interval_and_few_a_wide_one():
    documents = [[*RIGHT, *[("name", "pronoun")] * n] for n in range(FEWEST_DOCUMENTS)]
    assert score(marked(*documents[1:]))[["low", "high"]].isna().all(axis=None)
    found = score(marked(*documents)).loc["accuracy"]
    assert found.low < 0.37 and found.high > 0.8  # the plain percentiles are 0.38 and 0.71


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda rows: rows.assign(doc=rows.doc.mask(rows.doc == 0)),
            "2 of the 12 rows have no doc",
        ),
        (lambda rows: rows.assign(doc=""), "12 of the 12 rows have no doc"),
        (lambda rows: rows.assign(doc=None), "12 of the 12 rows have no doc"),
        (lambda rows: rows.drop(columns="doc"), "'doc'"),
        (lambda rows: rows[:0], "no predictions"),
    ],
)
@pytest.mark.parametrize("scorer", [score, evaluate])
def test_rows_need_their_documents(scorer, spoil, message):
    with pytest.raises(ReglibError, match=message):
        scorer(spoil(marked(*[RIGHT] * 6)))


@pytest.mark.real
@pytest.mark.parametrize("name", ["msr", "neg", "wsj"])
def test_the_released_predictions_give_table_3(name):
    corpus, printed = load_corpus(name), published("2023-scores")[name]
    rows = with_gold(corpus.supplement.authors.predictions(), corpus)
    assert rows.system.nunique() == 7
    for system, own in rows.groupby("system"):
        ours = 100 * score(own.drop(columns="system")).value[list(OVERALL)]
        ours["weighted_f1"] = round(ours["weighted_f1"], 1)  # as it is printed
        assert ours.tolist() == pytest.approx(printed[system][list(OVERALL)].tolist(), abs=0.02)


def test_gold_forms_in_some_rows_only_are_refused():
    rows = marked(*[RIGHT] * 6)
    with pytest.raises(ReglibError, match="2 of the 12 rows have no gold form"):
        evaluate(rows.assign(gold=rows.gold.mask(rows.doc == 0)))
