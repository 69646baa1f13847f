"""Sequential forward search over features."""

from collections.abc import Sequence

import pandas as pd

from reglib.evaluation import sweep, tally
from reglib.splits import Split
from reglib.systems import System


def forward_search(
    system: System,
    slots: pd.DataFrame,
    start: Sequence[str],
    candidates: Sequence[str],
    folds: Sequence[Split],
    min_gain: float = 0.0,
) -> pd.DataFrame:
    """Keep adding the best candidate while it raises accuracy by more than `min_gain`.

    Returns one row per model tried: its `step`, the feature `added`, its cross-validated
    `accuracy`, and whether it was `chosen`. Step 0 is `start` alone, under the name "baseline".
    Ties go to the earlier candidate.
    """
    chosen: list[str] = []
    steps: list[pd.DataFrame] = []
    best = float("-inf")
    models = {"baseline": list(start)}
    while models:
        counts = tally(sweep(system, slots, models, folds), slots)
        scores = counts.groupby("system").correct.sum() / sum(len(fold.test) for fold in folds)
        winner, improves = scores.idxmax(), scores.max() - best > min_gain
        step = pd.DataFrame(
            {"step": len(steps), "added": list(scores.index), "accuracy": scores.values}
        )
        steps.append(step.assign(chosen=improves & (step.added == winner)))
        if not improves:
            break
        best = scores.max()
        if len(steps) > 1:
            chosen.append(winner)
        models = {name: [*start, *chosen, name] for name in candidates if name not in chosen}
    return pd.concat(steps, ignore_index=True)
