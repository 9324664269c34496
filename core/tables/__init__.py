"""Read tables as people save them, and write CSV that spreadsheets open safely."""

from .export import csv_lines
from .reader import Table, open_table
from .shapes import Column, Row, TableError

__all__ = ["Column", "Row", "Table", "TableError", "csv_lines", "open_table"]
