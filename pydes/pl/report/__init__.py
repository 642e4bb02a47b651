"""report.html: one file that needs no network. Its figures are SVG, written without matplotlib for speed."""

from pydes.pl.report.page import render

__all__ = ["render"]
