"""GUM, from its Universal Dependencies repository.

It marks gender only on pronouns, which that would give away, so its mentions have number alone.
"""

import re

from reglib.corpus import Corpus
from reglib.readers.documents import join
from reglib.readers.formats.corefud import read_corefud
from reglib.readers.formats.languages import Language
from reglib.readers.sources import Source

SPOKEN_GENRES = ("conversation", "court", "interview", "podcast", "speech", "vlog")


def read_gum(source: Source) -> Corpus:
    """One file per document. The pins leave out an outdated copy of one court transcript.

    Its tags are complete, so its forms follow them alone, and need no lists of words.
    """
    folder = source.fetch()
    files = [folder / path for path in source.files if path.startswith("not-to-release/sources/")]
    english = Language({"possessive": ["of"]})
    texts = (read_corefud(file, language=english) for file in files)
    corpus = join("gum", (document for text in texts for document in text))
    mentions = corpus.mentions
    mentions.insert(5, "split", "train")
    for split in ("dev", "test"):
        text = (folder / f"en_gum-ud-{split}.conllu").read_text(encoding="utf-8")
        held_out = re.findall(r"^# newdoc id = (\S+)", text, re.MULTILINE)
        mentions.loc[mentions.doc.isin(held_out), "split"] = split
    mentions["mode"] = mentions.genre.isin(SPOKEN_GENRES).map({True: "spoken", False: "written"})
    corpus.notes.clear()  # they are for a user's files
    return corpus
