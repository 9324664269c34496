"""The import of daily usage, mail about signals, and their text that may quote a report."""

from core.actors import Actor
from core.erasure import Quoting
from core.imports.importers import Importer, Work
from core.organisations.notices import Notice
from core.rights import Right
from monitoring.models.signals import Signal
from monitoring.signals import usage
from supplychain.models import Deployment
from supplychain.registry.selectors import deployment_named


def _import_usage(work: Work) -> str:
    deployment = deployment_named(work.target)
    return usage.import_usage(
        actor=work.actor, deployment=deployment, rows=work.rows(), on_rejected=work.reject
    )


def _may_send_for(actor: Actor) -> dict[str, str]:
    own = {} if actor.is_operator else {"deployer__in": actor.organisations(Right.RELEASE)}
    return dict(Deployment.objects.filter(**own).values_list("slug", "name"))


USAGE = Importer(
    name="usage",
    title="Daily usage",
    explanation="A table with the columns day and count: conversations, decisions, or any "
    "other steady unit. Surges and fixes are then judged against it, and a verdict that uses "
    "it says “self-reported”.",
    columns=usage.COLUMNS,
    run=_import_usage,
    may_use=lambda actor: actor.is_operator or bool(actor.organisations(Right.RELEASE)),
    target_label="Deployment",
    targets=_may_send_for,
    onward=("monitoring", "See the monitoring"),
)
NOTICE = Notice(
    "signals", "A signal, or the verdict on a fix", "monitoring/signals/mail/signals.txt"
)
QUOTING = [
    Quoting(Signal, ["reason"]),  # an upstream signal has no deployment
    Quoting(Signal, ["reason"], deployment="deployment"),
]
