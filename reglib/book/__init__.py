"""Running the chapters and building the book. Notebooks use `start` and `recorded`."""

from reglib.book.results import recorded
from reglib.book.run import Run, start

__all__ = ["Run", "recorded", "start"]
