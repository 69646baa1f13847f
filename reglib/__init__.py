"""Referential form selection: corpora, features, systems and the statistics of the book."""

from reglib.bayes import bayes_factor, compare
from reglib.chains import antecedents
from reglib.corpus import FORMS, Corpus
from reglib.errors import DataUnavailable, ReglibError
from reglib.readers import load_corpus
from reglib.recency import METRICS, recency_table, subsequent_slots

__all__ = [
    "FORMS",
    "METRICS",
    "Corpus",
    "DataUnavailable",
    "ReglibError",
    "antecedents",
    "bayes_factor",
    "compare",
    "load_corpus",
    "recency_table",
    "subsequent_slots",
]
