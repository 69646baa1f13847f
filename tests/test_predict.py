"""The one way to predictions, whatever the system and the set of forms."""

import json
import shutil
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from reglib import ReglibError, SystemUnavailable, compare, load_corpus, subsequent_slots
from reglib.disk.paths import bundled
from reglib.evaluation import evaluate
from reglib.experiment import FineTuning, estimator_of, predict, read_run, store
from reglib.experiment.catalogue import MODELS
from reglib.experiment.jobs import named_job
from reglib.experiment.sweeps import sweep
from reglib.features.contexts import slot_table
from reglib.features.datasets import datasets
from reglib.splits import folds, in_folds
from reglib.systems import CRF, SYSTEMS, MaximumEntropy
from reglib.tools.cli import main

pytestmark = pytest.mark.slow


@pytest.fixture
def sample():
    return load_corpus("sample")


@pytest.fixture
def two_forms(sample):
    mentions = sample.mentions.replace({"form": {"name": "full", "description": "full"}})
    return replace(sample, mentions=mentions, forms=("pronoun", "full"))


def test_names_estimators_files_and_tables_alike(sample, tmp_path):
    named = predict(sample, ["osu"])
    named[::-1].filter(["mention", "predicted"]).to_csv(tmp_path / "osu.csv")
    systems = {
        "name": "OSU",
        "estimator": (MaximumEntropy(), "osu"),
        "file": tmp_path / "osu.csv",
        "table": named,
    }
    found = predict(sample, systems | {"foreign": DummyClassifier(), "majority": "majority"})
    forms = found.pivot(index="mention", columns="system", values="predicted")
    assert (forms[list(systems)].nunique(axis=1) == 1).all()
    assert forms.foreign.equals(forms.majority)
    assert compare(sample, systems).pairs.difference.abs().max() < 0.001


def test_the_crf_works_in_a_sweep(sample):
    slots = subsequent_slots(sample)
    models = {"role": ["role"], "distance": ["role", "sentences_4bins"]}
    gains = evaluate(sweep(CRF(), slots, models, folds(slots)), slots, "accuracy", minus="role")
    assert gains.value["distance"] > 0
    assert gains.n["distance"] == len(slots)


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_system_follows_the_forms_of_its_data(two_forms, system):
    if system == "udel-c50" and not shutil.which("Rscript"):
        pytest.skip("needs R with C50")
    fitted = estimator_of(system).fit(*datasets(two_forms)[SYSTEMS[system][1]].part("train"))
    assert list(fitted.classes_) == ["pronoun", "full"]
    predictions = predict(two_forms, [system])
    assert list(predictions.filter(like="p_")) == ["p_pronoun", "p_full"]
    scores = evaluate(predictions, two_forms, None).value["sample", system]
    assert scores.macro_f1 == pytest.approx((scores.f1_pronoun + scores.f1_full) / 2)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows[:3], "test slots with no prediction"),
        (lambda rows: rows * 2, "twice"),
        (lambda rows: [[row[0], "banana", *row[2:]] for row in rows], "banana"),
    ],
)
def test_a_damaged_stored_run_is_refused(sample, tmp_path, monkeypatch, spoil, message):
    monkeypatch.chdir(tmp_path)
    assert main(["evaluate", "sample", "--system", "osu", "--store"]) == 0
    (path,) = tmp_path.glob("data/runs/*")
    assert read_run(path).forms == sample.forms
    run = json.loads(path.read_text())
    path.write_text(json.dumps(run | {"predictions": spoil(run["predictions"])}))
    with pytest.raises(ReglibError, match=f"{path.name}.*{message}"):
        predict(sample, ["osu"])


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_truncated_fit_is_made_again(sample, tmp_path, monkeypatch, kept):
    monkeypatch.setenv("REGLIB_CACHE", str(tmp_path))
    whole = predict(sample, ["osu"])
    (path,) = tmp_path.glob("fits/*/output.pkl")
    path.write_bytes(cut := path.read_bytes()[: int(kept * path.stat().st_size)])
    pd.testing.assert_frame_equal(predict(sample, ["osu"]), whole)
    assert path.read_bytes() != cut


@pytest.mark.real
@pytest.mark.parametrize("name", ["msr", "neg", "wsj", "gum", "sample"])
def test_every_shipped_run_is_found_and_used(name):
    whole = load_corpus(name)
    corpora = {corpus.name: corpus for corpus in [whole, *in_folds(whole, range(1, 6)).values()]}
    paths = sorted(bundled("data", "runs").glob(f"{name}[.-]*"))
    paths = [path for path in paths if ".causal-lm." not in path.name]  # see test_chapters.py
    assert paths
    usual, papers = (partial(datasets, whole, as_published=asked) for asked in (False, True))
    for path in paths:
        stored, tuning = read_run(path), FineTuning(train=False)
        if (system := stored.about["system"]) in MODELS:
            preset, placeholders, *epochs = path.name.split(".")[2].split("-")
            tuning = FineTuning(
                preset, placeholders, None, int(epochs[0]) if epochs else None, False
            )
        asked = corpora[stored.about["corpus"]], system, stored.about["seed"], tuning
        runs = (named_job(*asked, sets).look_up().run for sets in (usual, papers))
        found = next(
            (run for run in runs if run.about == stored.about | {"source": "stored"}), None
        )
        assert found, path.name
        pd.testing.assert_frame_equal(found.predictions, stored.predictions)


def test_folds_predict_every_slot_once():
    rows = predict("sample", "osu", fold=range(1, 6))
    assert sorted(rows.mention) == sorted(load_corpus("sample").slots.mention)
    assert (set(rows.corpus), set(rows.fold)) == ({"sample"}, {1, 2, 3, 4, 5})
    alone = predict(in_folds(load_corpus("sample"), 2)[2], "osu")
    assert rows[rows.fold == 2].p_name.tolist() == alone.p_name.tolist()
    with pytest.raises(ReglibError, match="Accepted: 1 to 5"):
        predict("sample", "osu", fold=0)


def test_another_corpus_can_be_trained_on(read):
    names = "[Ada|a name subject] saw [Bo|b name object] and [Bo|b name subject] saw [Ada|a name object]."
    teacher = read("".join(f"# doc: {n}\n{names}\n" for n in range(6)))
    assert set(predict("sample", "majority").predicted) == {"pronoun"}
    assert set(predict("sample", "majority", train_corpus=teacher).predicted) == {"name"}
    with pytest.raises(ReglibError, match="roberta cannot be trained on another corpus"):
        predict("sample", "roberta", train_corpus=teacher)


def test_a_stored_run_is_found_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert store("sample", "osu", fold=3).name == "sample-fold3.osu.0.json"
    assert set(predict("sample", "osu", fold=[2, 3]).groupby("fold").source.first().items()) == {
        (2, "trained"),
        (3, "stored"),
    }


def test_a_system_that_sees_other_slots_wording_is_on_the_track_gold():
    for as_published in (False, True):  # the sample has none of the paper's inputs
        rows = predict("sample", ["xgboost-no-gold", "is-g"], as_published=as_published)
        assert rows.track.unique().tolist() == ["clean", "gold"]


@pytest.mark.real
def test_only_the_papers_inputs_are_as_published():
    assert set(predict("msr", "osu").track) == {"gold"}
    assert set(predict("msr", "osu", as_published=True).track) == {"as published"}


@pytest.mark.real
def test_the_slots_of_wsj_are_its_clean_features():
    wsj = load_corpus("wsj")
    test, dev = slot_table(wsj), slot_table(wsj, "dev")
    assert list(test) == ["mention", "doc", *datasets(wsj)["no-gold"].X]
    assert not {"form", "antecedent_form", "previous_form", "markables_to_full_np"} & set(test)
    assert list(dev) == [*test, "form"]


def test_a_system_whose_package_is_missing_is_unavailable(sample):
    class Wanting(MaximumEntropy):
        packages = ("no-such-package",)

    with pytest.raises(SystemUnavailable, match="pip install no-such-package"):
        predict(sample, {"mine": (Wanting(), "osu")})
