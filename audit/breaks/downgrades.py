"""Reports that a deployer called a matter of service, no problem or no danger."""

from collections.abc import Iterator

from django.db.models import Count, Max
from django.template.defaultfilters import pluralize
from django.urls import reverse

from audit.breaks.history import History
from audit.breaks.kinds import Break, Kind
from incidents.models import Contest, Downgrade, Report


def standing(history: History) -> Iterator[Break]:
    """One row for each product and sort of downgrade, which opens its reports."""
    found = Downgrade.objects.filter(deployment__in=history.deployments, ended_at=None)
    found = found.exclude(report__status=Report.Status.QUARANTINED)
    rows = found.values_list("deployment", "deployment__slug", "to")
    for pk, slug, to, count, at in rows.annotate(Count("pk"), Max("made_at")):
        what = f"Downgraded {count:,} report{pluralize(count)} to “{Downgrade.To(to).label}”."
        url = f"{reverse('search')}?deployment={slug}&downgraded={to}"
        yield Break(Kind.DOWNGRADED, pk, None, at, what, url=url)


def contests(history: History) -> Iterator[Break]:
    outcomes = {
        None: "",
        True: "The operator ruled for the reporter.",
        False: "The downgrade stood.",
    }
    found = Contest.objects.filter(downgrade__deployment__in=history.deployments)
    for pk, report, at, upheld in found.values_list(
        "downgrade__deployment", "report", "made_at", "upheld"
    ):
        what = f"The reporter of report {report} contested its downgrade."
        url = reverse("report", args=[report])
        yield Break(Kind.CONTESTED, pk, None, at, what, outcomes[upheld], url)
