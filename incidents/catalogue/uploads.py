"""What this app offers on the upload page."""

from core.actors import Actor, Right
from core.imports.importers import Importer, Work
from incidents.services import imports
from supplychain import selectors as registry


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
