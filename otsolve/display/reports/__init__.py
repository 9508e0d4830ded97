"""The whole analysis on one web page."""

from otsolve.display.reports.making import Report, report

__all__ = ["Report", "report"]
