"""The feature tables and the predictions that Same, Chen and van Deemter (2023) released."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from reglib.corpus import FORMS
from reglib.readers.cache import cached_tables
from reglib.readers.rds import read_cnts, read_table, unique_ids
from reglib.sources import Source

RELEASED = ("msr", "neg", "wsj")
PUBLISHED_SYSTEMS = ("udel", "icsi", "cnts", "osu", "is-g", "bert", "roberta")

# Our name for each feature, and the columns that hold it in one table or another. A column that
# is not here (an id, or a second copy of a feature) was no predictor in the paper.
_COLUMNS = {
    "role": "GrammaticalRole SYNFUNC gm",
    "semcat": "SemanticCategory SEMCAT anim",
    "previous_role": "gm_prev_one gm_prv1",
    "previous_role_2": "gm_prev_two gm_prv2",
    "previous_role_3": "gm_prev_three gm_prv3",
    "previous_roles": "trigram_prev_gm",
    "previous_was_subject": "prev_subj prv_gm_subj",
    "is_subject": "subj_cur subj_curS",
    "subject_one_back": "subj_prev subj_prvS",
    "subject_two_back": "subj_2prev subj_2prvS",
    "antecedent_form": "prev_refex pr_typ",
    "subsequent": "old_new",
    "mention_number": "mention_num ref_in_chain ment_num wch_ment",
    "mentions_ahead": "next_in_chain mention_num_ahead",
    "order": "order order_fctr",
    "chain_number": "ent_num",
    "referent_id": "referent_id",
    "sentence_number": "which_sent sent_num",
    "sentence_id": "sentence_id",
    "first_sentence": "first_sent",
    "phrase_number": "np_num",
    "paragraph_start": "par_indic paragraph_indicator begin_sent_par",
    "words": "distance dis_pr_nmrc",
    "words_3bins": "distance_w_disc w_dist_fct",
    "sentences": "distance_sent",
    "sentences_3bins": "s_dist_fct",
    "sentences_4bins": "lng_short_dist",
    "same_sentence": "same_sentence diff_sent",
    "noun_phrases": "dist_np",
    "markables": "N_competitors_in_between",
    "same_as_previous": "same_prv",
    "competitor_between": "btwn_cmpt cmpet_btwn interv_ref",
    "competitor_before": "prev_cmpt prv_cmpet",
    "competitor_one_back": "diff_ref_prev_sent",
    "competitor_in_sentence": "compt_in_sent interv_ent_sent",
    "competitor_in_text": "txt_cmpt cmpet_txt",
    "after_and": "after_and flw_and",
    "after_but": "after_but flw_but",
    "after_then": "after_then flw_then",
    "between_comma_and": "btwn_and btw_comma_and",
    "punctuation_before": "punct_before",
    "punctuation_after": "punct_after",
    "ending_before": "morph_before",
    "ending_after": "morph_after",
    "main_verb": "root",
    **{
        f"{ours}_{side}{step}": f"{gram}_{theirs}_{side} {gram}_{theirs}_{side[:3]}"
        for ours, theirs in (("word", "w"), ("pos", "pos"))
        for side in ("before", "after")
        for gram, step in (("uni", ""), ("bi", "_2"), ("tri", "_3"))
    },
}
_NAMES = {column: name for name, columns in _COLUMNS.items() for column in columns.split()}
_BY_SYSTEM: dict[str, dict[str, str | None]] = {
    "osu": {"distance_sent_disc": "sentences_3bins"},
    "udel": {"distance_sent_disc": "sentences_4bins"},
    # NEG's table has both as categories, and no test document shares a referent with training.
    "is-g": {"referent_id": None, "sent_num": None},
}


@dataclass(frozen=True)
class AuthorsRelease:
    corpus: str
    source: Source

    def features(self) -> pd.DataFrame:
        return self._cached("features", self._features)

    def predictions(self) -> pd.DataFrame:
        return self._cached("predictions", self._predictions)

    def _cached(self, name: str, parse: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        return cached_tables(f"{name} {self.source.pin}", lambda: {name: parse()})[name]

    def _features(self) -> pd.DataFrame:
        folder = self.source.fetch()
        tables = {s: read_table(folder, f"{self.corpus}_{s}") for s in ("icsi", "osu", "udel")}
        osu = tables["osu"]
        filled = osu.index[osu.refex.notna()]  # IS-G's table omits WSJ's empty rows
        tables["is-g"] = read_table(folder, f"{self.corpus}_isg").set_index(filled)
        tables["cnts"] = read_cnts(folder, self.corpus, osu.type)

        columns: dict[str, pd.Series] = {}
        for system, table in tables.items():
            names = _NAMES | _BY_SYSTEM.get(system, {})
            for column, values in table.loc[filled].items():
                # Where a table has a feature twice, the later column is the one that was used.
                if name := names.get(column):
                    columns[f"{system}/{name}"] = self._typed(name, values)
        return pd.DataFrame(columns).set_index(unique_ids(osu.ref_id)[filled].rename("mention"))

    def _typed(self, name: str, values: pd.Series) -> pd.Series:
        if values.dtype != "str" or name in ("mention_number", "sentence_number"):
            return values.astype(float)
        if name.startswith("word_") and self.corpus == "wsj":
            # The text is licensed. A model needs only to tell words apart, so keep no word.
            return pd.Series(values.factorize()[0], values.index).map("w{}".format)
        return values

    def _predictions(self) -> pd.DataFrame:
        folder = self.source.fetch()
        rows = read_table(folder, f"{self.corpus}_osu", "ref_id", "type", "refex")
        test = rows.assign(mention=unique_ids(rows.ref_id)).query("type == 'test'")
        parts = {}
        for system in PUBLISHED_SYSTEMS:
            if system in ("bert", "roberta"):
                parts[system] = self._language_model(folder / "Material" / "PLM", system, test)
                continue
            name = f"{system.replace('-', '')}_{self.corpus}"
            path = folder / "Material" / "ClassicML" / "results" / name / f"{name}.predict"
            table = pd.read_csv(path, sep="\t", header=0, names=["gold", "predicted"])
            parts[system] = table.dropna(subset="gold").assign(
                mention=test.mention[test.refex.notna()].to_numpy()
            )
        return pd.concat(parts, names=["system"]).reset_index(level="system").reset_index(drop=True)

    def _language_model(self, folder: Path, system: str, test: pd.DataFrame) -> pd.DataFrame:
        """These files are shuffled, and number the rows of another copy of the test set."""
        if self.corpus == "wsj":
            name = f"{system}_wsj"
            slots = json.loads((folder / "data/wsj_conll_split/test.json").read_bytes())
            mentions, gold = list(test.mention), [slot["ref_form"] for slot in slots]
        else:
            name = f"{system}_{self.corpus}n0"
            (data,) = (folder / "data").glob(f"*_{self.corpus}_*/test")
            mentions, gold = (
                (data / f"ref_{part}.txt").read_text(encoding="utf-8").split()
                for part in ("id", "form")
            )
            if self.corpus == "neg":
                mentions = [mention.replace("__", ".") for mention in mentions]
        labels = pd.read_csv(
            folder / "results" / name / f"{name}.predict", header=None, index_col=0
        )
        predicted = labels[1].sort_index().map(dict(enumerate(FORMS)))
        return pd.DataFrame({"gold": gold, "predicted": predicted, "mention": mentions})
