"""Every feature of the GREC systems, declared once."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Feature:
    """`ahead`: it uses text after the slot. `gold`: it uses the true form of an earlier mention.

    `needs` is what a corpus must have for the feature to be computed. `english`: it looks for
    English words or endings, and says nothing in another language.
    """

    meaning: str
    systems: tuple[str, ...]
    needs: str | None = None
    ahead: bool = False
    gold: bool = False
    english: bool = False


GREC_SYSTEMS = ("udel", "icsi", "cnts", "osu", "is-g")
UDEL, ICSI, CNTS, OSU, ISG = ((system,) for system in GREC_SYSTEMS)
RULES = ("frequency-rules",)

# The frequency rules back off by dropping features from the end, so theirs are in that order.
FEATURES = {
    "subsequent": Feature("The referent has been mentioned before", OSU + RULES),
    "role": Feature("The slot's grammatical role", GREC_SYSTEMS + RULES, "role"),
    "paragraph_start": Feature(
        "The referent's first mention in its paragraph", ICSI + RULES, "paragraphs"
    ),
    "semcat": Feature(
        "The kind of referent: person, city and so on", ICSI + CNTS + OSU + RULES, "semcat"
    ),
    "after_and": Feature("The slot follows “and”", UDEL + RULES, "tokens", english=True),
    "after_but": Feature("The slot follows “but”", UDEL, "tokens", english=True),
    "after_then": Feature("The slot follows “then”", UDEL, "tokens", english=True),
    "between_comma_and": Feature(
        "It stands between a comma and “and”", UDEL, "tokens", ahead=True, english=True
    ),
    "is_subject": Feature("The slot is a subject", UDEL, "role"),
    "previous_role": Feature("The antecedent's role", UDEL, "role"),
    "previous_role_2": Feature("The role of the mention before that", UDEL, "role"),
    "previous_role_3": Feature("The role of the mention before that again", UDEL, "role"),
    "previous_roles": Feature("Those three roles together", CNTS, "role"),
    "previous_was_subject": Feature("The antecedent is a subject", UDEL, "role"),
    "subject_one_back": Feature("The antecedent is a subject, one sentence back", UDEL, "role"),
    "subject_two_back": Feature("The mention before it is one, two sentences back", UDEL, "role"),
    "antecedent_form": Feature("The antecedent's form", ISG, gold=True),
    "mention_number": Feature("The slot's position in its chain", UDEL + ICSI + ISG),
    "mentions_ahead": Feature("How many mentions of the referent follow", ICSI, ahead=True),
    "order": Feature("First, second, middle or last of its chain", OSU, ahead=True),
    "chain_number": Feature("The referent's place in order of appearance", UDEL, "markables"),
    "sentence_number": Feature("The sentence's position in the text", UDEL + CNTS),
    "first_sentence": Feature("The slot is in the first sentence", CNTS),
    "phrase_number": Feature("Its position among the text's noun phrases", CNTS, "noun_phrases"),
    "words": Feature("Words since the antecedent", ISG, "words"),
    "words_3bins": Feature("The same, as 0 to 5, 6 to 12, or more", OSU, "words"),
    "sentences": Feature("Sentences since the antecedent", CNTS),
    "sentences_3bins": Feature("The same, as 0, 1, or more", OSU),
    "sentences_4bins": Feature("The same, as 0, 1, 2, or more", UDEL),
    "same_sentence": Feature("The antecedent is in the same sentence", ISG),
    "noun_phrases": Feature("Noun phrases since the antecedent", CNTS, "noun_phrases"),
    "markables": Feature("Other mentions since the antecedent", UDEL, "markables"),
    "same_as_previous": Feature(
        "The text's previous mention is of this referent", ICSI, "markables"
    ),
    "competitor_between": Feature("Another referent since the antecedent", UDEL + OSU, "markables"),
    "competitor_before": Feature("Another referent anywhere earlier", OSU, "markables"),
    "competitor_one_back": Feature("Another referent in the previous sentence", CNTS, "markables"),
    "competitor_in_sentence": Feature("Another in this sentence", UDEL, "markables", ahead=True),
    "competitor_in_text": Feature("Another anywhere in the text", OSU, "markables", ahead=True),
    "main_verb": Feature("The word that heads the sentence", CNTS, "pos", ahead=True),
}
for _side in ("before", "after"):
    _ahead = _side == "after"
    FEATURES[f"punctuation_{_side}"] = Feature(
        f"The punctuation {_side} the slot", ICSI, "tokens", _ahead
    )
    FEATURES[f"ending_{_side}"] = Feature(
        f"The word {_side} ends in -ed, -ing or -s", ICSI, "tokens", _ahead, english=True
    )
    for _step, _nth in (("", "first"), ("_2", "second"), ("_3", "third")):
        _users = CNTS if _nth == "third" else ICSI + CNTS
        FEATURES[f"word_{_side}{_step}"] = Feature(
            f"The {_nth} word {_side} the slot", _users, "tokens", _ahead
        )
        FEATURES[f"pos_{_side}{_step}"] = Feature("That word's part of speech", CNTS, "pos", _ahead)
FEATURES |= {
    "referent_id": Feature("The referent's id (NEG's table only)", UDEL, "identifier"),
    "sentence_id": Feature(
        "A second numbering of sentences (NEG's table only)", UDEL, "identifier"
    ),
}
