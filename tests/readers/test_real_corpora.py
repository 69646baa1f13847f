import pytest

from reglib import METRICS, antecedents, factors, load_corpus, recency_table, subsequent_slots
from reglib.evaluation import evaluate
from reglib.experiment.sweeps import sweep
from reglib.readers.corpora.rds import read_table
from reglib.readers.sources import sources
from reglib.recency import ROLES, unavailable
from reglib.splits import folds
from reglib.systems import MLP, FrequencyTable

pytestmark = pytest.mark.real


@pytest.mark.parametrize(
    ("name", "documents", "splits"),
    [
        ("msr", 1655, [9413, 519, 1038]),
        ("neg", 808, [6681, 259, 896]),
        ("wsj", 582, [20275 - 4, 2831 - 8, 2294 - 2]),
    ],
)
def test_the_rows_and_splits_of_the_2023_paper(name, documents, splits):
    mentions = load_corpus(name).mentions
    assert mentions.doc.nunique() == documents
    assert (
        mentions[mentions.eligible].split.value_counts()[["train", "dev", "test"]].tolist()
        == splits
    )
    assert mentions.groupby("doc").split.nunique().max() == 1
    assert (mentions.doc != mentions.doc.shift()).sum() == documents
    assert mentions.groupby("doc").sentence.diff().min() == 0


def test_wsj():
    everything = load_corpus("wsj-2020")
    assert len(everything.mentions) == 30439
    assert len(load_corpus("wsj").mentions) == 25400
    slots = subsequent_slots(everything)
    assert slots.form.value_counts().to_dict() == {
        "name": 7693,
        "pronoun": 6987,
        "description": 6959,
    }
    assert everything.mentions.semcat.value_counts().to_dict() == {"other": 20635, "person": 9804}
    assert 0.2 < factors(everything).animate.mean() < 0.5
    assert set(unavailable(everything)) == {
        *("words", "words_5bins", "words_3bins", "noun_phrases", "paragraphs")
    }
    both = subsequent_slots(load_corpus("wsj")).merge(slots, on="mention")
    assert len(both) > 18000
    assert both.sentences_x.equals(both.sentences_y)
    three_roles = both.antecedent_role_x.replace(["oblique", "other"], "object")
    assert (three_roles == both.antecedent_role_y).mean() > 0.99


def test_gum():
    corpus = load_corpus("gum")
    mentions = corpus.mentions
    forms = {"description": 33992, "other": 14988, "name": 9882, "pronoun": 6611}
    assert mentions.form.value_counts().to_dict() == forms
    assert mentions.groupby("split").doc.nunique().to_dict() == {
        "dev": 30,
        "test": 30,
        "train": 177,
    }
    assert mentions.genre.nunique() == 15
    assert mentions.eligible.sum() == pytest.approx(23780, abs=50)
    assert len(subsequent_slots(corpus)) == pytest.approx(17340, abs=50)
    assert unavailable(corpus) == {}


def test_msr_distances_agree_with_the_authors():
    release = sources()["msr-tables"].fetch()
    ids = read_table(release, "msr_osu", "ref_id").ref_id
    theirs = read_table(release, "msr_isg", "distance", "same_sentence").set_index(ids)
    ours = subsequent_slots(load_corpus("msr")).set_index("mention").dropna(subset="start")
    theirs = theirs.loc[ours.index]
    assert ((ours.words - theirs.distance).abs() <= 1).mean() > 0.95
    assert (ours.same_sentence == (theirs.same_sentence == "same")).mean() > 0.99


@pytest.mark.parametrize("name", ["msr", "neg", "wsj", "wsj-2020", "gum"])
def test_first_mentions_have_no_metrics_and_no_filler_survives(name):
    corpus = load_corpus(name)
    table = recency_table(corpus)
    metrics = table.filter(list(METRICS))
    assert metrics[~table.subsequent].isna().all(axis=None)
    assert metrics.select_dtypes("number").min(axis=None) >= 0
    assert "form" not in antecedents(corpus)


@pytest.mark.parametrize(
    ("name", "paragraphs", "expected"),
    [
        ("msr", "paragraphs", [0.576, 0.611, 0.638, 0.646]),
        ("wsj-2020", "same_paragraph", [0.493, 0.586, 0.570, 0.599]),
        ("gum", "paragraphs", [0.559, 0.617, 0.587, 0.622, 0.626]),
    ],
)
def test_known_accuracies(name, paragraphs, expected):
    slots = subsequent_slots(load_corpus(name))
    added = [
        [],
        ["sentences_4bins"],
        [paragraphs],
        ["sentences_4bins", paragraphs],
        ["words_5bins"],
    ]
    models = {str(extra): [*ROLES, *extra] for extra in added[: len(expected)]}
    for system in (FrequencyTable(), MLP(epochs=20)):
        scores = evaluate(sweep(system, slots, models, folds(slots)), slots, "accuracy")
        assert scores.value.tolist() == pytest.approx(expected, abs=0.01)
