"""Which reports a language model may be sent, and which it has yet to read or match."""

from collections.abc import Collection

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from incidents.models import LanguageModel, Report, ReportAssessment
from incidents.models.masked import MASKING_VERSION

Status, Use, Match = Report.Status, LanguageModel.Use, ReportAssessment.Match
Ids = QuerySet[ReportAssessment, int]  # of reports
MAX_ATTEMPTS = 2
_ANY = Q()


def sendable() -> QuerySet[Report]:
    """Those that are fully masked, and that the encoder has placed: it never waits for the model.

    That leaves out the unrouted and the quarantined.
    """
    return Report.objects.filter(
        status__in=(Status.GROUPED, Status.SET_ASIDE),
        erased_at=None,
        masking_version=MASKING_VERSION,
    )


def _owed(state: Q, where: Q) -> Ids:
    """The newest first. It starts from an index of those owed, so an idle site reads no report."""
    found = ReportAssessment.objects.filter(state, model_attempts__lt=MAX_ATTEMPTS)
    found = found.filter(Exists(sendable().filter(where, pk=OuterRef("pk"))))
    return found.order_by("-pk").values_list("pk", flat=True)


def unread(model: LanguageModel, where: Q = _ANY) -> Ids:
    found = _owed(Q(is_read_by_model=False), where)
    return found if model.uses else found.none()


def unmatched(model: LanguageModel, where: Q = _ANY) -> Ids:
    found = _owed(Q(is_read_by_model=True, match=Match.OWED), where)
    return found if Use.MATCHING in model.uses else found.none()


def given_up() -> QuerySet[ReportAssessment]:
    failed_on = ReportAssessment.objects.filter(model_attempts__gt=0)  # as its index has it
    return failed_on.filter(model_attempts__gte=MAX_ATTEMPTS)


def movable() -> Q:
    """Of reports: not in an incident that a person has touched, or that its reporter chose."""
    return ~Q(incident__touched=True) & Q(me_too=None)


def note_attempt(report_ids: Collection[int]) -> None:
    tried = ReportAssessment.objects.filter(pk__in=report_ids)
    tried.update(model_attempts=F("model_attempts") + 1)


def unchanged(reports: Collection[Report]) -> set[int]:
    """The ids of those that were not erased, routed, quarantined or masked again since."""
    now = sendable().filter(pk__in=[report.pk for report in reports])
    facts = {pk: rest for pk, *rest in now.values_list("pk", "deployment", "remasked")}
    return {r.pk for r in reports if facts.get(r.pk) == [r.deployment_id, r.remasked]}
