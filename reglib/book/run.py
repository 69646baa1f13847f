"""One execution of a chapter, seen from inside its notebook."""

import json
import os
import platform
import re
import warnings
from collections.abc import Iterable, Mapping, Sized
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import display

from reglib.book.entries import Entries, gather_entries
from reglib.book.parameters import FILES, READING, code_of, convert, parameter_cells
from reglib.book.results import MIME, OMITTED, SKIPPED, WITHHELD, record_named
from reglib.book.settings import configured_extensions
from reglib.book.skipping import Skipper
from reglib.corpus import Corpus
from reglib.disk.paths import bundled
from reglib.display import listed, literal, not_available, say
from reglib.display import published as published_table
from reglib.errors import ReglibError
from reglib.evaluation.resampling import FEWEST_DOCUMENTS
from reglib.experiment.extensions import declare_columns, load_extensions
from reglib.features.leaks import refuse_leaky_columns
from reglib.features.slots import all_metrics, study_metrics, subsequent_slots
from reglib.features.user_metrics import OWN_METRICS, own_metrics
from reglib.forms import FORMS
from reglib.readers import CORPORA
from reglib.readers.audit import audited
from reglib.readers.form_sets import Forms
from reglib.recency import Metric
from reglib.splits import slots_of

_TRAINING = ("epochs", "rounds")  # the parameters that say how long a model learns


class Run(SimpleNamespace):
    """The checked parameters, as attributes. `corpora` maps each name to its `Corpus`.

    `published` is true when every parameter has the value that the chapter's interpretation was
    written for.
    """

    corpora: dict[str, Corpus]
    published: bool
    code: str
    _read_as: dict[str, tuple[str, dict[str, Any]]]
    _skipper: Skipper

    @property
    def corpus(self) -> Corpus:
        """The first of the `corpora`, on which a chapter shows its analysis."""
        return next(iter(self.corpora.values()))

    def slots(
        self, needs: Iterable[str] = (), at_least: int = 10, *, as_published: bool = False
    ) -> dict[str, pd.DataFrame]:
        """Each corpus's subsequent slots. Says which corpora cannot serve, and leaves them out."""
        if OWN_METRICS and self.published:
            self._unpublish(
                f"This run has metrics of your own: {listed(map(literal, OWN_METRICS))}"
            )
        usable, reasons = {}, {}
        for name, corpus in self.corpora.items():
            slots = subsequent_slots(corpus, as_published=as_published)
            own = {f"your metric {literal(m)}": why for m, why in own_metrics(corpus)[1].items()}
            not_available(name, own)
            if len(slots) < at_least:
                reasons[name] = (
                    f"{len(slots)} of its mentions are slots with an antecedent, and "
                    f"this chapter needs {at_least}"
                )
            elif missing := [column for column in needs if column not in slots]:
                reasons[name] = corpus.why_not(missing[0])
            else:
                usable[name] = slots
        if not usable:
            lines = (f"{name}: not available, because {why}." for name, why in reasons.items())
            raise ReglibError(" ".join(lines))
        for name, why in reasons.items():
            not_available(name, {"this study": why})
        return usable

    def metrics(self, slots: pd.DataFrame | None = None) -> dict[str, Metric]:
        """The paper's metrics and then any of the user's `own`: all, or those that the slots have."""
        known = all_metrics()
        return known if slots is None else {name: known[name] for name in study_metrics(slots)}

    def entries(self) -> Entries:
        """The predictions of the user's own systems, and of the files in the folder `entries`."""
        return gather_entries(self.corpora)

    def _unpublish(self, why: str) -> None:
        self.published = False
        _tell_build(published=False)
        say(f"**{why}.** Our reading of the published results is left out.")

    def under(self, forms: Forms, names: Iterable[str] | None = None) -> dict[str, Corpus]:
        """The corpora, or those named, under another set of forms, if their labels allow it."""
        found = {}
        for name in self.corpora if names is None else names:
            path, reading = self._read_as[name]
            with suppress(ReglibError):
                found[name] = audited(path, *(reading | {"forms": forms}).values())[0]
        return found

    def split_by(self, slots: Mapping[str, pd.DataFrame], documents: int) -> dict[str, str]:
        """The protocol for each corpus. One with too few documents is split by mention, openly."""
        protocols = dict.fromkeys(slots, getattr(self, "protocol", "document"))
        for name, rows in slots.items():
            if protocols[name] == "document" and rows.doc.nunique() < documents:
                why = f"that takes {documents} documents. Its mentions are split instead"
                not_available(name, {"a split by document": why})
                protocols[name] = "mention"
        return protocols

    def interpret(self, text: str, provided: Mapping[str, Any] | None = None) -> None:
        """Show a paragraph of interpretation, if the results bear out all that it claims.

        `provided` gives each condition under its name. With any but the published parameters,
        nothing is shown.
        """
        if not isinstance(provided, Mapping | None):
            raise ReglibError('name each condition, as in provided={"words help": gain.low > 0}')
        if not self.published:
            return
        if failed := [name for name, holds in (provided or {}).items() if not np.all(holds)]:
            say(f"{WITHHELD} *It needs this to be true: {literal('; '.join(failed))}.*")
            _tell_build(contradicted=failed)
        else:
            say(text)

    def require(
        self, have: Any, because: str = "", *, columns: Iterable[str] = (), documents: int = 0
    ) -> None:
        """Skip all code up to `end_section`, unless we `have` something that is true or not empty.

        A table of slots must also have the `columns`, and so many `documents`. The page keeps the
        section's heading, and gives the reason in place of the rest.
        """
        if lacking := [column for column in columns if column not in have]:
            because = because or f"the corpus cannot give the column {lacking[0]}"
        elif documents and have.doc.nunique() < documents:
            because = because or f"it takes {documents} documents"
        elif len(have) if isinstance(have, Sized) else have:
            return
        self._omit(because or "the corpus lacks what it needs")

    def _omit(self, reason: str) -> None:
        self._skipper.reason = reason
        text = f"*This section is left out, because {literal(reason)}.*"
        display({"text/markdown": text}, metadata={OMITTED: True}, raw=True)

    def end_section(self) -> None:
        """Close a section that has a `require`. The code after it runs again."""
        self._skipper.reason = None

    def paper(self, name: str) -> pd.DataFrame:
        """A published table. With another set of forms, no corpus finds a column of its own there."""
        same = all(corpus.forms == FORMS for corpus in self.corpora.values())
        return published_table(name) if same else published_table(name).add_suffix(" in the paper")

    def example(self, name: str) -> Path:
        """One of the files in `data/examples`."""
        return bundled("data", "examples", name)

    def is_own(self, name: str) -> bool:
        """Whether one of the `corpora` is the user's, and not the book's."""
        return name not in CORPORA

    def read(self, *chapters: str) -> dict[str, dict[str, Any]]:
        """Other chapters' recorded results. Unless those are the published ones, nor is this run."""
        records = {name: record_named(name) for name in chapters}
        changed = [name for name, record in records.items() if not record["published"]]
        if changed and self.published:
            self._unpublish(f"This page rests on {listed(changed)}, as run with other settings")
        return {name: record["results"] for name, record in records.items()}

    def record(self, **results: Any) -> None:
        """Keep values with the executed chapter, for `recorded`. Tables become lists of rows."""
        _tell_build(results={name: _plain(value) for name, value in results.items()})

    def footer(self, *packages: str) -> None:
        """Say what the chapter was executed with, including any further `packages`."""
        names = ["reglib", "pandas", "scikit-learn"]
        if find_spec("torch"):
            names.append("torch")
        used = ", ".join(f"{n} {version(n).partition('+')[0]}" for n in (*names, *packages))
        say(f"*Executed with Python {'.'.join(platform.python_version_tuple()[:2])}, {used}.*")


def start(namespace: dict[str, Any], written_for: str = "") -> Run:
    """Check a notebook's parameters and load its corpora. `namespace` is its `globals()`.

    The parameters cell has the defaults, and the interpretation is shown only with those. So that an
    edit of that cell counts as a change too, `written_for` takes the code of the defaults that the
    interpretation is about, which is `run.code`.
    """
    # pandas remarks on any unsorted index, which costs nothing in a table of scores.
    warnings.filterwarnings("ignore", "indexing past lexsort depth")
    defaults, injected = parameter_cells(namespace)
    own = dict(defaults)
    if "corpora" in defaults:
        defaults |= {name: READING[name] for name in READING if name in injected - own.keys()}
    if unknown := ", ".join(sorted(injected - defaults.keys())):
        raise ReglibError(f"unknown parameter {unknown}. Accepted: {', '.join(defaults)}")
    if missing := defaults.keys() - namespace.keys():
        raise ReglibError(f"the parameters cell does not set {', '.join(sorted(missing))}")
    values = {name: convert(name, namespace[name], value) for name, value in defaults.items()}
    changed = [n for n, value in defaults.items() if values[n] != convert(n, value, value)]
    changed = [name for name in changed if name != "extensions"]  # only a metric changes a study
    if "extensions" in values:
        values["extensions"] = values["extensions"] or configured_extensions()
        load_extensions(values["extensions"])
    edited = written_for not in ("", code_of(own))
    run = Run(**values, published=not (changed or edited), code=code_of(own))
    run._skipper = Skipper(namespace, lambda: run.published, _say_skipped, run._omit)
    if shell := get_ipython():
        run._skipper.install(shell)
    reading = {name: values.get(name, default) for name, default in READING.items()}
    if reading["forms"] == READING["forms"]:
        reading["forms"] = None  # a table may have its own
    run._read_as = {name: (path, reading) for name, path in values.get("corpora", {}).items()}
    loaded = {name: audited(path, *how.values()) for name, (path, how) in run._read_as.items()}
    run.corpora = {name: corpus for name, (corpus, _) in loaded.items()}
    for corpus in run.corpora.values() if "extensions" in values else ():
        declare_columns(corpus)
    _tell_build(published=run.published, parameters=_as_recorded(namespace, values))
    if not run.published:
        shown = _as_recorded(namespace, values) | {"corpora": ", ".join(run.corpora)}
        settings = "; ".join(f"`{name}` is {literal(shown[name])}" for name in changed)
        settings = settings or "the parameters are not the published ones"
        run._unpublish(f"In this run {settings}")
    if fewer := [name for name in _TRAINING if name in changed and values[name] < defaults[name]]:
        say(
            f"""**The models are undertrained,** because they get fewer {fewer[0]} than usual. This run
            shows that the code works. Conclude nothing from its scores."""
        )
    for name, (corpus, remarks) in loaded.items():
        refuse_leaky_columns(corpus)
        if name not in CORPORA and _test_documents(corpus) < FEWEST_DOCUMENTS:
            say(
                f"""**{literal(name)}** has few test documents. A score that rests on fewer than {FEWEST_DOCUMENTS}
                documents has no interval, and nothing can be concluded from it."""
            )
        if count := len(corpus.skipped):
            say(f"**{literal(name)}**: skipped {count} malformed, which `reglib check` names.")
        folders = rf"(?<=\()[^,]*{re.escape(os.sep)}"  # a page may be published
        for remark in remarks if name not in CORPORA else ():
            say(f"**{literal(name)}**: {literal(re.sub(folders, '', remark))}.")
    return run


def _as_recorded(namespace: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    """The parameters as they were typed, but without folders, since a page may be published."""
    typed = {name: namespace[name] for name in values}
    typed |= {name: Path(values[name]).name for name in (*FILES, "parser") if values.get(name)}
    typed |= {"corpora": ",".join(values["corpora"])} if "corpora" in values else {}
    return {name: _plain(value) for name, value in typed.items()}


def _test_documents(corpus: Corpus) -> int:
    try:
        return slots_of(corpus, "test").doc.nunique()
    except ReglibError:  # a chapter that needs the split will say why there is none
        return 0


def _say_skipped(reason: str) -> None:
    text = f"*This is left out, because {literal(reason)}.*"
    display({"text/markdown": text}, metadata={SKIPPED: True}, raw=True)


def _plain(value: Any) -> Any:
    """As JSON, rounded so that the last bits of a float do not make other chapters stale."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return json.loads(value.reset_index().to_json(orient="records", double_precision=6))
    return json.loads(pd.Series([value]).to_json(orient="values", double_precision=6))[0]


def _tell_build(**message: Any) -> None:
    display({MIME: message, "text/plain": ""}, raw=True)
