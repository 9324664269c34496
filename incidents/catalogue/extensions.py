"""What this app offers on the upload page."""

from pathlib import Path

from core.actors import Actor
from core.imports.importers import Importer, Layout, Work
from core.rights import Right
from incidents.catalogue import files, layouts, selectors, services
from incidents.intake import imports
from supplychain.registry import selectors as registry


def _deployments(actor: Actor) -> dict[str, str]:
    found = registry.deployments()
    if not actor.is_operator:
        own = actor.organisations(Right.TRIAGE) + actor.organisations(Right.INTAKE)
        found = found.filter(deployer__in=own)
    return {deployment.slug: f"{deployment} ({deployment.deployer})" for deployment in found}


def _import_reports(work: Work) -> str:
    tally = imports.import_reports(
        actor=work.actor,
        deployment=registry.deployment_named(work.target),
        rows=work.rows(),
        on_rejected=work.reject,
    )
    return f"{tally}." + " They join the queue as they are grouped." * bool(tally.added)


REPORTS = Importer(
    name="reports",
    title="Reports",
    explanation=(
        "Complaints, tickets or reviews that you already hold, one to a row. Only a column of "
        "text is needed. They are marked as imported, and the same file adds nothing twice."
    ),
    columns=imports.COLUMNS,
    run=_import_reports,
    may_use=lambda actor: bool(_deployments(actor)),
    target_label="Deployment",
    targets=_deployments,
    onward=("queue", "Go to the queue"),
)


def _layout(path: Path, kind: str, encoding: str | None) -> Layout | None:
    if not files.is_table(path):
        return None
    found, sheet = layouts.recognise(path, kind=kind, encoding=encoding)
    return Layout(found.columns, sheet)


def _import_catalogue(work: Work) -> str:
    path, encoding = work.upload.path, work.upload.options.get("encoding")
    if work.table:
        kind, _ = layouts.recognise(path, kind=work.target, encoding=encoding)
        items = files.table_items(kind, work.rows(), work.table.found)
    else:
        items = work.track(files.items(path, **work.upload.options))
    tally = services.import_catalogue(actor=work.actor, items=items, on_rejected=work.reject)
    return f"{tally}. {tally.remark}".strip()


CATALOGUE = Importer(
    name="catalogue",
    title="Catalogues of incidents",
    explanation=(
        "The AI Incident Database's snapshot or one of its tables, the AIAAIC Repository as CSV or "
        "Excel, or AVID reports as JSON or in an archive. Importing again updates the entries."
    ),
    columns=_layout,
    run=_import_catalogue,
    target_label="What the file holds",
    targets=lambda actor: (
        {"": "Work it out from the file"} | {name: k.label for name, k in layouts.KINDS.items()}
    ),
    onward=("catalogue", "Open the catalogues"),
    merely_named=selectors.merely_named,
)
