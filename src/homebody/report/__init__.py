"""Pages and pictures made from a study."""

from homebody.report.page import render_report

__all__ = ["render_report"]
