"""Writing the public history of a release or a model, so that no correction goes unseen."""

from collections.abc import Iterable

from django.db import models

from core.actors import Actor
from core.errors import Conflict
from core.log import events
from core.models import Audited
from supplychain.lineage import services
from supplychain.lineage.events import MODEL_AMENDED, RELEASE_AMENDED
from supplychain.lineage.selectors import speaks_for
from supplychain.models import AIModel, Amendment, LinkNote, ModelUse, Release


def amend(
    actor: Actor,
    subject: Release | AIModel,
    kind: str,
    *aspects: str,
    before: str = "",
    after: str = "",
    reason: str = "",
    created: Iterable[Audited] = (),
) -> None:
    """Store these aspects of the subject, with an entry in its history and an event."""
    entry = Amendment(kind=kind, before=before, after=after, reason=services.checked_reason(reason))
    if isinstance(subject, Release):
        entry.release, entry.organisation = subject, speaks_for(actor, subject.deployment.deployer)
        event, data = (
            RELEASE_AMENDED,
            {"deployment": subject.deployment_id, "release": subject.pk},
        )
    else:
        entry.ai_model, entry.organisation = subject, speaks_for(actor, subject.provider)
        event, data = MODEL_AMENDED, {"model": subject.pk}
    entry.save()
    subject.store(*aspects)
    changed = [(subject, aspect) for aspect in aspects]
    events.record(
        actor, event, created=[entry, *created], changed=changed, data={**data, "kind": kind}
    )


def refuse_if_relied_on(subject: Release | AIModel, act: str, *harmless: str) -> None:
    """Refuse while a record of any app points at it, but for its history and those named."""
    skipped = {Amendment._meta.label, LinkNote._meta.label, *harmless}
    for relation in subject._meta.get_fields(include_hidden=True):
        if not isinstance(relation, models.ManyToOneRel):
            continue
        table = relation.related_model
        assert not isinstance(table, str)
        if table._meta.label in skipped or table._meta.auto_created:
            continue
        if table._base_manager.filter(**{relation.field.name: subject}).exists():
            kind = "release" if table is ModelUse else table._meta.verbose_name
            raise Conflict(f"It cannot be {act}, since this record refers to it: {kind}.")
