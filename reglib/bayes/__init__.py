"""Bayesian comparison of systems."""

from reglib.bayes.factor import bayes_factor, evidence, log_bayes_factor

__all__ = ["bayes_factor", "evidence", "log_bayes_factor"]
