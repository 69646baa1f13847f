"""BERT and RoBERTa on a corpus: a stored run if one matches, and otherwise a fresh one."""

import hashlib
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from reglib.corpus import Corpus
from reglib.datasets import Dataset
from reglib.errors import ReglibError, SystemUnavailable
from reglib.masking import PLACEHOLDERS, default_placeholders, masked_texts
from reglib.paths import cache_dir
from reglib.runs import FOLDER, StoredRun, find_run, identity, read_run, store_run
from reglib.splits import standard_split
from reglib.systems.base import as_predictions
from reglib.systems.language_model import PRESETS, LanguageModel

MODELS = {"bert": "google-bert/bert-base-cased", "roberta": "FacebookAI/roberta-base"}


@dataclass(frozen=True)
class FineTuning:
    """How language models are trained.

    Attributes:
        preset: `laptop`, `full` or `paper`.
        placeholders: `names` or `neutral`; by default, names where the source gives them.
        model: another Hugging Face encoder, or a folder, in place of the system's own.
        epochs: exactly this many, in place of the preset's.
        train: whether to train when no run matches. If not, the system is unavailable.
    """

    preset: str = "laptop"
    placeholders: str | None = None
    model: str | None = None
    epochs: int | None = None
    train: bool = True

    def __post_init__(self) -> None:
        choices = {"preset": tuple(PRESETS), "placeholders": PLACEHOLDERS}
        for name, accepted in choices.items():
            if (value := getattr(self, name)) is not None and value not in accepted:
                raise ReglibError(f"unknown {name} {value!r}. Accepted: {', '.join(accepted)}")
        if self.epochs is not None and self.epochs < 1:
            raise ReglibError(f"cannot train for {self.epochs} epochs")

    def estimator(self, system: str, seed: int) -> LanguageModel:
        """A fresh estimator for `bert` or `roberta`."""
        settings = PRESETS[self.preset] | (
            {"epochs": self.epochs, "steps": 0} if self.epochs else {}
        )
        return LanguageModel(self.model or MODELS[system], **settings, seed=seed)


def trains_on_dev(corpus: Corpus) -> bool:
    """Whether the training split's text is missing, so that the dev split must stand in for it."""
    return corpus.windows is not None and "train" not in corpus.windows.splits


def text_dataset(corpus: Corpus, placeholders: str | None = None) -> Dataset:
    """The masked texts, with the corpus's forms and split."""
    labels = _labels(corpus)
    X = masked_texts(corpus, placeholders)
    if len(lacking := labels.y.index.difference(X.index)):
        raise ReglibError(f"{corpus.name} has no text for the mention {lacking[0][1]!r}")
    return replace(labels, X=X.loc[labels.y.index])


def language_model_run(
    corpus: Corpus, system: str, seed: int, tuning: FineTuning, retrain: bool = False
) -> StoredRun:
    """The predictions, with the learning `curve` and the `source` in `about`.

    What is trained here is kept in the cache, in the format of a stored run.
    """
    wanted, trained = _identity(corpus, system, seed, tuning), cache_dir() / "runs"
    for source, folders in (("stored", None), ("trained", [trained])):
        if not retrain and (run := find_run(wanted, folders)):
            return replace(run, about=run.about | {"source": source})
    if not tuning.train:
        raise SystemUnavailable(
            "no stored run matches, and fine-tuning, which can take an hour, was not asked for"
        )
    key = hashlib.sha256(repr(wanted).encode()).hexdigest()[:16]
    run = read_run(_train(corpus, system, seed, tuning, trained, key))
    return replace(run, about=run.about | {"source": "trained"})


def store_language_model(
    corpus: Corpus, system: str, seed: int, tuning: FineTuning, command: str
) -> Path:
    """Train afresh, and keep the result as a stored run."""
    variant = [tuning.preset, tuning.placeholders or default_placeholders(corpus)]
    variant += [Path(tuning.model).name] if tuning.model else []
    variant += [f"{tuning.epochs}-epochs"] if tuning.epochs else []
    return _train(corpus, system, seed, tuning, FOLDER, "-".join(variant), command=command)


def _labels(corpus: Corpus) -> Dataset:
    """The slots that have text. Nothing of that text is read."""
    if corpus.tokens is None and corpus.windows is None:
        raise SystemUnavailable(corpus.why_not("tokens"))
    slots = corpus.mentions[corpus.mentions.eligible]
    if slots.empty:
        raise ReglibError(f"{corpus.name} has no eligible mention to predict")
    if trains_on_dev(corpus):
        if "dev" not in set(slots.split):
            raise SystemUnavailable("the text of its training split has not been fetched")
        slots = slots[slots.split != "train"].replace({"split": {"dev": "train"}})
    index = pd.MultiIndex.from_frame(slots[["doc", "mention"]])
    split = standard_split(slots).rename("split").set_axis(index)
    return Dataset(pd.DataFrame(index=index), slots.form.set_axis(index), split)


def _identity(corpus: Corpus, system: str, seed: int, tuning: FineTuning) -> dict[str, Any]:
    """A licensed text is known by its pin, so that a stored run is found without reading it."""
    estimator, windows = tuning.estimator(system, seed), corpus.windows
    placeholders = tuning.placeholders or default_placeholders(corpus)
    licensed = windows is not None and windows.licensed
    data = _labels(corpus) if licensed else text_dataset(corpus, placeholders)
    return identity(corpus.name, system, estimator, data) | {
        "placeholders": placeholders,
        "text_pin": windows.pin if windows and licensed else "",
        "weights": estimator.weights(),
    }


def _train(
    corpus: Corpus,
    system: str,
    seed: int,
    tuning: FineTuning,
    folder: Path,
    variant: str,
    **facts: str,
) -> Path:
    import torch

    estimator, data = tuning.estimator(system, seed), text_dataset(corpus, tuning.placeholders)
    wanted, began = _identity(corpus, system, seed, tuning), time.perf_counter()
    estimator.fit_with_dev(*data.part("train"), *data.part("dev"))
    X, _ = data.part("test")
    predictions = as_predictions(X.index.get_level_values("mention"), estimator.predict_proba(X))
    return store_run(
        wanted,
        predictions,
        estimator.tools(),
        folder,
        variant,
        seed=seed,
        seconds=round(time.perf_counter() - began, 1),
        **facts,
        device=torch.cuda.get_device_name() if torch.cuda.is_available() else "CPU",
        text_checksum=data.checksum,
        slots=data.split.value_counts().to_dict(),
        curve=[{name: round(value, 5) for name, value in row.items()} for row in estimator.curve_],
    )
