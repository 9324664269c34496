"""A referral as one file that needs nothing from this site, to attach to a mail or to print."""

from typing import Any

from django.conf import settings
from django.db.models import Count, Max, Min
from django.http import HttpResponseBase
from django.template.loader import render_to_string

from core.actors import Actor
from core.web.pages import download
from incidents.models.referrals import Referral
from incidents.referrals import selectors, services
from supplychain.lineage.graph import Trace, Traces
from supplychain.models.registry import ModelUse, Modification


def _changes(release_id: int | None, trace: Trace) -> list[str]:
    """What the deployer says that it modified, which a provider needs to judge the cause."""
    stated = ModelUse.objects.filter(release=release_id, ai_model__in=trace.ai_models).values_list(
        "modifications", flat=True
    )
    return sorted({Modification(item["kind"]).label for items in stated for item in items or ()})


def facts(case: selectors.Case) -> dict[str, Any]:
    """What the referral's page and its document both say."""
    reports, traces = case.reports, Traces()
    by_release = reports.values_list("release", "release__version", "model_set").annotate(
        count=Count("pk")
    )
    return {
        "case": case,
        "referral": case.referral,
        "incident": case.incident,
        "tally": reports.aggregate(
            count=Count("pk"), first=Min("received_at"), last=Max("received_at")
        ),
        "releases": [
            {
                "id": pk,
                "version": version,
                "count": count,
                "trace": traces[key],
                "changes": _changes(pk, traces[key]),
            }
            for pk, version, key, count in by_release.order_by("-count", "release")[:10]
        ],
    }


def export(actor: Actor, referral: Referral) -> HttpResponseBase:
    case = selectors.case(actor, services.export(actor=actor, referral=referral))
    more = {
        "visible_reports": selectors.as_shared(case.shared),
        "site_name": settings.SITE_NAME,
        "site_url": settings.SITE_URL,
        "is_demo": settings.IS_DEMO,
    }
    text = render_to_string("incidents/referrals/document.html", facts(case) | more)
    return download([text], f"referral-{referral.pk}.html", "text/html")
