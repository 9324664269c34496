"""Read tables as people save them, and write CSV that spreadsheets open safely."""

from .export import csv_lines
from .reader import Table, open_table, preview_table
from .shapes import Column, Preview, Row, TableError

__all__ = [
    "Column",
    "Preview",
    "Row",
    "Table",
    "TableError",
    "csv_lines",
    "open_table",
    "preview_table",
]
