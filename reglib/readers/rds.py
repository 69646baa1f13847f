"""The R data frames of the 2023 paper's release."""

import warnings
from pathlib import Path

import pandas as pd


def read_table(release: Path, name: str, *columns: str) -> pd.DataFrame:
    """Read some columns of one feature table, with factors as text."""
    import rdata

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor for R class")
        path = release / "Material" / "ClassicML" / "data" / f"{name}.rds"
        table = rdata.read_rds(path).rename(columns=str)[list(columns)].reset_index(drop=True)
    return table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "str"))
