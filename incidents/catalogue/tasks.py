"""The jobs of the catalogues, and the imports that the upload page offers."""

from core.imports.importers import register
from incidents.catalogue import uploads

register(uploads.REPORTS)
