"""Publishing a finding, replying to it, and withdrawing it."""

from datetime import timedelta

from django.db import transaction

from audit import notices
from audit.findings import selectors
from audit.findings.events import FINDING_ANSWERED, FINDING_WITHDRAWN, FINDING_WRITTEN
from audit.grants.selectors import deployments_of, organisations_of
from audit.models import Finding, Grant
from core import clock
from core.actors import Actor
from core.errors import Conflict, Forbidden, Refused
from core.log import events
from core.models import Organisation
from core.models.audited import new_salt
from core.text import checked
from incidents.fields import MAX_NOTE
from incidents.models import Incident
from incidents.reports.blanking import intact

MAX_TITLE = 200
MAX_TEXT = 10_000


def _line(text: str, name: str, limit: int) -> str:
    return " ".join(checked(text, name, limit, required=True).split())


def _incident(grant: Grant, organisation: Organisation, incident_id: int) -> Incident:
    covered = Incident.objects.filter(deployment__in=deployments_of(grant))
    incident = covered.filter(pk=incident_id).first()
    if incident is None:
        raise Refused(f"This grant covers no incident {incident_id}.", field="incident")
    is_provider = grant.scopes.filter(ai_model__provider=organisation).exists()
    if incident.deployment.deployer != organisation and not is_provider:
        raise Refused(f"Incident {incident_id} is not one of {organisation}.", field="incident")
    return incident.current()


@transaction.atomic
def publish_finding(
    *,
    actor: Actor,
    grant: Grant,
    organisation: Organisation,
    title: str,
    text: str,
    signed_by: str,
    incident_id: int | None = None,
) -> Finding:
    """Publish an auditor's finding.

    Needs nobody's approval. Writing up may outlast the access, but not a revocation.
    """
    grant = Grant.objects.select_for_update().get(pk=grant.pk)
    if actor.user != grant.auditor:
        raise Forbidden("Only the auditor of this grant can publish a finding under it.")
    if grant.revoked_at:
        raise Conflict("This grant has been revoked.")
    if not organisations_of(grant).filter(pk=organisation.pk).exists():
        raise Refused(f"This grant does not cover {organisation}.", field="organisation")
    finding = Finding(
        grant=grant,
        organisation=organisation,
        incident=_incident(grant, organisation, incident_id) if incident_id else None,
        title=_line(title, "title", MAX_TITLE),
        text=checked(text, "text", MAX_TEXT, required=True),
        signed_by=_line(signed_by, "signed_by", 100),
        public_at=clock.now() + timedelta(days=grant.notice_days),
    )
    finding.save()
    about = [finding.incident] if finding.incident else []
    data = {"finding": finding.pk}
    events.record(actor, FINDING_WRITTEN, created=[finding], about=about, data=data)
    notices.tell("found", finding, organisations=[organisation])
    return finding


def _standing(finding: Finding) -> Finding:
    finding = Finding.objects.select_for_update().get(pk=finding.pk)
    if finding.withdrawn_at:
        raise Conflict("This finding has been withdrawn.")
    return finding


@transaction.atomic
def reply_to_finding(*, actor: Actor, finding: Finding, reply: str, replied_by: str) -> Finding:
    """Give the audited organisation's reply.

    A later reply replaces an earlier one, under its own date.
    """
    if not selectors.may_reply(actor, finding):
        raise Forbidden(f"Only the trust team of {finding.organisation} can reply.")
    finding = _standing(finding)
    finding.reply = checked(reply, "reply", MAX_TEXT, required=True)
    finding.replied_by, finding.replied_at = _line(replied_by, "replied_by", 100), clock.now()
    events.save(actor, FINDING_ANSWERED, finding, "reply", data={"finding": finding.pk})
    notices.tell("replied", finding, [finding.grant.auditor])
    return finding


@transaction.atomic
def withdraw_finding(*, actor: Actor, finding: Finding, reason: str) -> Finding:
    """Erase its words, which may have exposed someone. Who withdrew it, and why, stays public."""
    is_author = selectors.is_author(actor, finding)
    if not is_author:
        actor.require_operator()
    finding = _standing(finding)
    aspects = intact(finding)
    finding.withdrawal = checked(reason, "reason", MAX_NOTE, required=True)
    finding.withdrawn_by = Finding.Withdrawer.AUDITOR if is_author else Finding.Withdrawer.OPERATOR
    finding.withdrawn_at, finding.salt = clock.now(), new_salt()
    finding.title = finding.text = finding.reply = ""
    finding.save()
    changed = [(finding, aspect) for aspect in aspects]
    events.record(actor, FINDING_WITHDRAWN, changed=changed, data={"finding": finding.pk})
    notices.tell("withdrawn", finding, [finding.grant.auditor], [finding.organisation])
    return finding
