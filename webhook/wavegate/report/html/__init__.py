"""One self-contained page: a summary, filters, and a picture of each application's sync."""

from wavegate.report.html.page import render

__all__ = ["render"]
