import numpy as np
import pandas as pd

from reglib.systems import FrequencyTable


def test_counts_and_backs_off():
    X = pd.DataFrame({"role": list("sssoo"), "far": pd.array([0, 0, None, 1, 1], dtype="Int64")})
    y = pd.Series(["pronoun", "pronoun", "name", "name", "description"])
    new = pd.DataFrame({"role": list("sssx"), "far": pd.array([0, None, 9, 0], dtype="Int64")})
    np.testing.assert_allclose(
        FrequencyTable().fit(X, y).predict_proba(new),
        [[1, 0, 0], [0, 1, 0], [2 / 3, 1 / 3, 0], [0.4, 0.4, 0.2]],
    )


def test_without_features_it_is_the_majority():
    X, y = pd.DataFrame(index=range(3)), pd.Series(["name", "pronoun", "name"])
    assert FrequencyTable().fit(X, y).predict(X).tolist() == ["name"] * 3
