"""Systems that choose a form. Each is a scikit-learn estimator over a table of features."""

from reglib.systems.base import System
from reglib.systems.frequency import FrequencyTable
from reglib.systems.mlp import MLP

__all__ = ["MLP", "FrequencyTable", "System"]
