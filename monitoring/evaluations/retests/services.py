"""Recording a retest, and deciding whether it verifies the fix."""

from datetime import date
from typing import IO

from django.db import transaction

from core import clock
from core.actors import Actor
from core.errors import Forbidden, Refused
from core.log import events
from incidents.fixes import verdicts
from incidents.fixes.recurrence import Carriers
from incidents.models import Fix, Incident
from incidents.reports import access
from monitoring.evaluations import authors, services, uploads
from monitoring.evaluations.events import INCIDENT_RETESTED
from monitoring.evaluations.retests import cases, results
from monitoring.models.evaluations import Data, Evaluation, Retest, Stage, Standing
from supplychain.locking import lock
from supplychain.models import Deployment, Release

Outcome, Weight = Retest.Outcome, Retest.Weight


def may_retest(actor: Actor, deployment: Deployment) -> bool:
    return access.is_insider(actor, deployment) and bool(authors.standing(actor, deployment))


def first_with(fix: Fix | None, releases: list[Release]) -> int | None:
    """The place of the first release that carries the fix, among releases oldest first."""
    if fix is None or fix.landed_at is None:
        return None
    if fix.release:
        return releases.index(fix.release)
    landed_on = fix.landed_at.date()
    live = [n for n, item in enumerate(releases) if (item.starts_on or date.min) <= landed_on]
    # A fix that names no release went into the one then live, or else awaits the next.
    return max([1, *live])


def has_fix(release: Release, fix: Fix | None, releases: list[Release]) -> bool:
    if fix is None or (first := first_with(fix, releases)) is None:
        return False
    if fix.release:
        return Carriers(fix).include(release)
    return first < len(releases) and not release.precedes(releases[first])


def _outcome(retest: Retest) -> str:
    if retest.failed_after:
        return Outcome.FAILED
    if retest.untested:
        return Outcome.INCOMPLETE
    is_reproduced = 2 * len(retest.failed_before) >= len(retest.cases)
    return Outcome.PASSED if is_reproduced else Outcome.NOT_REPRODUCED


def _weight(retest: Retest, releases: list[Release]) -> str:
    evaluation, after = retest.evaluation, retest.evaluation.subject
    if evaluation.standing != Standing.AUDITOR:
        return Weight.SELF_REPORTED
    spans_fix = has_fix(after, retest.fix, releases) > has_fix(retest.before, retest.fix, releases)
    if not spans_fix or evaluation.stage != Stage.AFTER:
        return Weight.OFF_FIX
    failures = Retest.objects.filter(
        incident__in=retest.incident.family(),
        fix=retest.fix,
        evaluation__release__in=[item for item in releases if not item.precedes(after)],
        outcome=Outcome.FAILED,
    )
    is_second = retest.outcome == Outcome.PASSED and failures.exists()
    return Weight.SECOND_TRY if is_second else Weight.OUTSIDE


def record_retest(
    *,
    actor: Actor,
    incident: Incident,
    before: Release,
    after: Release,
    file: IO[bytes],
    summary: str = "",
) -> Retest:
    """Record a retest of an incident's fix.

    It is judged on all of the incident's cases, whichever of them the file holds.
    """
    deployment = incident.deployment
    if not may_retest(actor, deployment):
        raise Forbidden("Only the deployer's team, an auditor with a grant or the operator can.")
    releases = list(deployment.releases.all())
    if not {before, after} <= set(releases) or not before.precedes(after):
        raise Refused("Choose a later release of this deployment than the first.", field="after")
    sha256, given = uploads.fingerprint(file), results.read(file)
    entry = services.Entry(
        stage=Stage.AFTER if (after.starts_on or date.min) <= clock.today() else Stage.BEFORE,
        data=Data.NATURAL,
        title=f"Retest of incident {incident.pk}",
        summary=summary,
    )
    with transaction.atomic():
        lock(deployment.pk)
        incident = Incident.objects.get(pk=incident.pk).current()
        ids = cases.cases(actor, incident).values_list("pk", flat=True)
        rows = [[pk, *given.get(pk, (None, None))] for pk in ids]
        if all(row[1:] == [None, None] for row in rows):
            raise Refused("The file has no result for any of this incident's cases.", field="file")
        evaluation = services.record(
            actor=actor, subject=after, entry=entry, method=Evaluation.Method.RETEST, sha256=sha256
        )
        retest = Retest(
            evaluation=evaluation, incident=incident, fix=incident.fix, before=before, cases=rows
        )
        retest.outcome = _outcome(retest)
        retest.weight = _weight(retest, releases)
        data = {"outcome": retest.outcome, "weight": retest.weight, "cases": len(rows)}
        events.save(actor, INCIDENT_RETESTED, retest, about=[incident], data=data)
        is_telling = retest.outcome in (Outcome.PASSED, Outcome.FAILED)
        if incident.fix and retest.weight == Weight.OUTSIDE and is_telling:
            verdicts.corroborate(
                actor=actor,
                incident=incident,
                fix=incident.fix,
                kind="retest",
                holds=retest.verifies,
            )
    return retest
