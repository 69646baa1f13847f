"""The papers' own figures, kept as data."""

import pandas as pd

from reglib.errors import ReglibError
from reglib.paths import bundled


def published(name: str) -> pd.DataFrame:
    """One table of `data/published`, with a column per corpus where the paper has one."""
    tables = {path.stem: path for path in sorted(bundled("data", "published").glob("*.csv"))}
    if name not in tables:
        raise ReglibError(f"no published table {name!r}; accepted: {', '.join(tables)}")
    table = pd.read_csv(tables[name], comment="#", index_col=0)
    if "measure" in table:
        table = table.set_index("measure", append=True)
    return table
