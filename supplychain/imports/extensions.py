"""Offers the inventory on the upload page."""

from core.imports.importers import Importer, Work
from supplychain.imports import inventory


def _run(work: Work) -> str:
    tally = inventory.import_inventory(actor=work.actor, rows=work.rows(), on_rejected=work.reject)
    return str(tally)


INVENTORY = Importer(
    name="inventory",
    title="An inventory of AI use cases",
    explanation="The US federal inventory. Each row becomes an unclaimed product.",
    columns=inventory.COLUMNS,
    run=_run,
    onward=("registry", "See the products"),
)
