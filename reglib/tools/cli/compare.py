"""`reglib compare`: say which system is better."""

import json
import sys
from argparse import Namespace
from dataclasses import asdict
from typing import Any

import pandas as pd

from reglib import bayes
from reglib.book.parameters import convert
from reglib.display import with_interval
from reglib.display.tables import as_latex
from reglib.display.text import by_reason
from reglib.evaluation import Scores
from reglib.systems.parallel import scheduler
from reglib.tools.cli.arguments import corpus_of, extend
from reglib.tools.cli.outputs import check_plot, save_plot


def compare(arguments: Namespace) -> None:
    extend(arguments)
    check_plot(arguments.plot)
    corpus, seeds = corpus_of(arguments), convert("seeds", arguments.seeds, 1)
    given = (corpus, arguments.systems, arguments.rope, seeds)
    with scheduler(arguments.scheduler):
        how = {"as_published": arguments.as_published, "shared": arguments.shared}
        found = bayes.compare(*given, draws=arguments.draws, **how)
    if arguments.plot:
        save_plot(found.plot(), arguments.plot)
    count = int(found.outcomes.sizes.sum())
    if arguments.json:
        result = _plain(found.accuracy, corpus=corpus.name, n=count, rope=arguments.rope)
        result |= {"macro_f1": _plain(found.macro_f1), "notes": found.notes, "tracks": found.tracks}
        result["diagnostics"] = found.diagnostics and asdict(found.diagnostics)
        print(json.dumps(result))
    elif arguments.latex:
        print(_latex(f"Accuracy on {corpus.name}", found.accuracy))
        print(_latex(f"Macro-F1 on {corpus.name}", found.macro_f1), end="")
        for note in found.notes:
            print(f"Note: {note}", file=sys.stderr)
    else:
        print(f"{corpus.name}: {count:,} test mentions in {len(found.outcomes.sizes):,} documents")
        for track, systems in by_reason(found.tracks).items():
            print(f"Track {track}: {', '.join(systems)}")
        _show("Accuracy", found.accuracy)
        _show("Macro-F1", found.macro_f1)
        print("", *found.notes, *filter(None, [found.diagnostics]), sep="\n")


def _plain(posterior: Any, **about: Any) -> dict[str, Any]:
    tables = {"pairs": posterior.pairs, "systems": posterior.systems.reset_index(names="system")}
    return about | {
        name: table.astype(object).where(table.notna(), None).to_dict("records")
        for name, table in tables.items()
    }


def _latex(title: str, posterior: Any) -> str:
    """Each system's score, and then each difference with the probability of each case."""
    pairs = Scores(posterior.pairs.rename(columns={"difference": "value"}))
    pairs.index = pairs.a + " minus " + pairs.b
    cases = pairs.filter(like="p_").rename(columns=lambda case: case.removeprefix("p_"))
    cells = pd.concat([posterior.systems.cells(), pairs.cells("+")]).to_frame("points")
    return as_latex(cells.join(cases), f"{title}, with 95% intervals", digits=3)


def _show(measure: str, posterior: Any) -> None:
    width = max(map(len, posterior.draws))
    if len(posterior.draws) == 1:
        print(f"\n{measure} (%)")
        for system, row in posterior.systems.iterrows():
            print(f"  {system:{width}}  {with_interval(row)}")
        return
    print(f"\n{measure} (%), with 95% intervals")
    for system, row in posterior.systems.iterrows():
        print(f"  {system:{width}}  {with_interval(row):22} ranks first {row.p_first:.3f}")
    for _, row in posterior.pairs.rename(columns={"difference": "value"}).iterrows():
        print(
            f"  {row.a} minus {row.b}: {with_interval(row, '+.1f')}\n    better {row.p_better:.3f}, "
            f"within {100 * posterior.rope:g} {row.p_equivalent:.3f}, worse {row.p_worse:.3f}"
        )
