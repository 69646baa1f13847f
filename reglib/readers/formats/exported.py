"""The distances in a table that `reglib mentions --all` wrote, and whether they still hold.

Positions cannot give them all: noun phrases take a tree, and an antecedent may have no row.
An export of `msr`, `neg` or `wsj` without `previous_form` cannot show that a form was edited.
"""

from dataclasses import replace

import pandas as pd

from reglib.corpus import Corpus, Supplement
from reglib.distances import antecedents
from reglib.errors import ReglibError

GIVEN = "given:"  # in front of such a column's name, among the mentions
COUNTS = ("words", "sentences", "paragraphs", "noun_phrases", "markables", "markables_to_full_np")
LABELS = ("antecedent_form", "antecedent_role", "same_paragraph", "words_3bins")
# Columns that only repeat what the rows say, and so show an edit. An older table lacks some.
WITNESS_COUNTS = ("row_number", "mention_number", "sentence_number")
WITNESS_LABELS = ("previous_form", "previous_role")

_RECOUNTED = ["antecedent_form", "antecedent_role", "words", "sentences", "paragraphs", "markables"]


def witnesses(mentions: pd.DataFrame) -> pd.DataFrame:
    """The witness columns, for these rows."""
    rows = mentions.reindex(columns=["doc", "chain", "form", "role", "sentence"])
    chain = rows.groupby(["doc", "chain"])
    counts = (rows.groupby("doc").cumcount() + 1, chain.cumcount() + 1, rows.sentence)
    columns = (*counts, chain.form.shift(), chain.role.shift())
    return pd.DataFrame(dict(zip((*WITNESS_COUNTS, *WITNESS_LABELS), columns, strict=True)))


def with_given_distances(corpus: Corpus) -> Corpus:
    """Move those columns from the mentions to the supplement. Refuses an edited table."""
    mentions = corpus.mentions
    given = mentions.filter(regex=f"^{GIVEN}").rename(columns=lambda c: c.removeprefix(GIVEN))
    corpus = replace(corpus, mentions=mentions.drop(columns=GIVEN + given.columns))
    if "antecedent_form" not in given:
        return corpus
    given = given.astype({name: "Int64" for name in (*COUNTS, *WITNESS_COUNTS) if name in given})
    _refuse_edits(corpus, given)
    given = given.drop(columns=[*WITNESS_COUNTS, *WITNESS_LABELS], errors="ignore")
    given["subsequent"] = given.antecedent_form.notna()
    if "same_paragraph" in given:
        given["same_paragraph"] = given.same_paragraph.map({"true": True, "false": False})
        given = given.astype({"same_paragraph": "boolean"})
    absent = [name for name in COUNTS if name not in given]
    lacks = dict.fromkeys(absent, "that column of the table is empty")
    return replace(corpus, supplement=Supplement(given), lacks=lacks)


def _refuse_edits(corpus: Corpus, given: pd.DataFrame) -> None:
    rows = corpus.mentions
    rows = rows.assign(form=rows.fine.fillna(rows.form)) if "fine" in rows else rows
    # Counts that no positions back are a release's, in which an antecedent may have no row.
    counts = given.filter(["words", "noun_phrases"]).notna().any(axis=1)
    released = (counts & rows.reindex(columns=["start"]).start.isna()).groupby(rows.doc)
    recounted = antecedents(replace(corpus, mentions=rows)).filter(_RECOUNTED)
    for counted in (witnesses(rows), recounted[~released.transform("any")]):
        for name in counted.columns.intersection(given.columns):
            said, found = (_written(table[name][counted.index]) for table in (given, counted))
            if len(apart := said.index[said != found]):
                raise ReglibError(
                    f"{corpus.name} was edited after its export: for {rows.mention[apart[0]]!r}, "
                    f"{name} is {said[apart[0]]}, but the rows give {found[apart[0]]}. Delete the "
                    "column antecedent_form, and the distances are counted afresh"
                )


def _written(values: pd.Series) -> pd.Series:
    return values.convert_dtypes().astype("string").fillna("nothing")
