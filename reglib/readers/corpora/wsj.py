"""The Wall Street Journal part of OntoNotes. Its text is licensed, and no column of it is read.

Without word positions, `markables` counts the rows between antecedent and slot. That includes
mentions nested in the antecedent, and any that surround the slot. The release's own sentence
distance disagrees with the ids in about 1% of rows. An id that repeats gets `#2`, `#3` and so on.
"""

import csv

import numpy as np
import pandas as pd

from reglib.corpus import Corpus, Supplement
from reglib.distances import antecedents
from reglib.readers.corpora.rds import read_cnts, read_table, unique_ids
from reglib.readers.formats.grec import ROLE_NAMES
from reglib.readers.sources import Source

_ID = r"^(?P<doc>wsj_\d+)_(?P<sentence>\d+)_(?P<chain>.+)_\d+$"
_FIVE_ROLES = {"subj": "subject", "dobj": "object", "obl": "oblique", "poss": "possessive"}
_FIVE_ROLES |= {"other": "other"}
_CATEGORIES = {"hu": "person", "org": "organization", "loc": "place", "doubt": "other"}
_CATEGORIES |= {"abs": "abstract", "conc": "object", "eve": "event"}
_WORD_BINS = {"short_dist": "0 to 5", "mid_dist": "6 to 12", "long_dist": "over 12"}
_LACKS = {
    "tokens": "its text is licensed by the LDC",
    "words": "its text is licensed, and the release has no usable word distance",
    "paragraphs": "the release says only whether the antecedent is in the same paragraph",
}


def read_all_mentions(source: Source) -> Corpus:
    """Every mention, in text order, with three roles."""
    path = source.fetch() / "datasets" / "wsj_features.tsv"
    used = ["uniqueID", "paragraph_distance", "animacy", "gm", "three_ref_form"]
    table = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, usecols=used)
    # Sentences come from the ids: the table's own sentence distance contradicts them in places.
    mentions = _places(table.uniqueID).assign(
        mention=table.uniqueID,
        form=table.three_ref_form.map({"p": "pronoun", "n": "name", "d": "description"}),
        role=table.gm.map(ROLE_NAMES),
        semcat=table.animacy.replace("human", "person"),
        eligible=True,
    )
    same = table.paragraph_distance.map({"same_par": True, "different_par": False})
    supplement = Supplement(pd.DataFrame({"same_paragraph": same.astype("boolean")}))
    lacks = _LACKS | {"noun_phrases": "noun phrases are counted only for the rows of `wsj`"}
    return Corpus("wsj-2020", mentions, lacks=lacks, supplement=supplement)


def read_wsj(tables: Source, all_mentions: Source) -> Corpus:
    """The 2023 paper's rows, with five roles. Their antecedents are found among all mentions."""
    release = tables.fetch()
    osu = read_table(release, "wsj_osu", "ref_id", "type", "refex", "gm", "anim", "w_dist_fct")
    udel = read_table(release, "wsj_udel", "gm_prv1")
    cnts = read_cnts(release, "wsj", osu.type)

    mentions = _places(osu.ref_id).assign(
        mention=unique_ids(osu.ref_id),
        form=osu.refex.fillna("other"),  # a few rows hold nothing but an id
        role=osu.gm.map(_FIVE_ROLES),
        split=osu.type,
        semcat=osu.anim.replace(_CATEGORIES),
        eligible=osu.refex.notna(),
    )
    pairs = antecedents(read_all_mentions(all_mentions)).reset_index(names="rank")
    pairs = pairs.set_index("mention").reindex(osu.ref_id).reset_index(drop=True)
    subsequent = pairs.subsequent.eq(True)
    counted = ["antecedent_form", "antecedent_sentence", "sentences", "same_paragraph"]
    released = pairs[[*counted, "markables", "markables_to_full_np"]].assign(
        subsequent=subsequent,
        antecedent_role=udel.gm_prv1.map(_FIVE_ROLES).where(subsequent),
        words_3bins=osu.w_dist_fct.map(_WORD_BINS).where(subsequent),
        # The release gives a difference of positions, and a filler for first mentions.
        noun_phrases=(cnts.dist_np - 1).clip(lower=0).astype("Int64").where(subsequent),
    )
    order = np.lexsort([pairs["rank"], mentions.sentence, mentions.doc.factorize()[0]])
    supplement = Supplement(released.iloc[order].reset_index(drop=True))
    lacks = _LACKS | {"words_3bins": _LACKS["words"]}  # they were cut from a filler
    return Corpus("wsj", mentions.iloc[order], lacks=lacks, supplement=supplement)


def _places(ids: pd.Series) -> pd.DataFrame:
    return ids.str.extract(_ID).astype({"sentence": int})
