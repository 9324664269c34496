"""How referrals, upstream fixes and a model's incidents show on other topics' pages."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, QuerySet

from core.actors import Actor
from core.models import Organisation
from core.rights import Right
from core.web.panels import panel
from incidents.fixes import adoption
from incidents.grouping import selectors as patterns
from incidents.models import Incident, Pattern, Report
from incidents.models.referrals import Exposure, UpstreamFix, Uptake
from incidents.referrals import selectors, services
from incidents.reports import access
from supplychain.lineage import graph
from supplychain.lineage.graph import traced_to
from supplychain.models import AIModel, Deployment

Context = dict[str, Any] | None


def exposed(deployments: QuerySet[Deployment]) -> list[tuple[UpstreamFix, list[adoption.Standing]]]:
    """The fixes that these deployments were told of, and still lack."""
    told = Exposure.objects.filter(deployment__in=deployments).values("upstream_fix")
    ids, found = set(deployments.values_list("pk", flat=True)), []
    for fix in adoption.upstream_fixes().filter(pk__in=told):
        standings = adoption.Reach(fix).standings()
        found.append(
            (fix, [s for s in standings if s.state == adoption.EXPOSED and s.deployment.pk in ids])
        )
    return [(fix, standings) for fix, standings in found if standings]


def _may_triage(viewer: Actor, incident: Incident) -> bool:
    return viewer.may(Right.TRIAGE, incident.deployment.deployer_id)


@panel("incident.menu", "incidents/referrals/_menu.html")
def incident_menu(viewer: Actor, incident: Incident) -> Context:
    behind = selectors.models_behind(incident) if _may_triage(viewer, incident) else []
    return {"incident": incident, "fixes": adoption.affecting([model.pk for model in behind])}


@panel("incident", "incidents/referrals/_incident.html")
def incident_notices(viewer: Actor, incident: Incident) -> Context:
    if not access.is_insider(viewer, incident.deployment):
        return None
    uptakes = Uptake.objects.filter(incident__in=incident.family()).order_by("pk")
    awaited = {
        uptake.upstream_fix: uptake.fix_id is not None and uptake.fix_id == incident.fix_id
        for uptake in uptakes.order_by("fix_id")
    }
    return {
        "incident": incident,
        "may_triage": _may_triage(viewer, incident),
        "referrals": selectors.of_incident(viewer, incident).filter(withdrawn_at=None),
        "awaited": [
            (fix, adoption.Reach(fix).standing(incident.deployment), is_its_fix)
            for fix, is_its_fix in awaited.items()
        ],
    }


@panel("pattern", "incidents/referrals/_pattern.html")
def pattern_referrals(viewer: Actor, pattern: Pattern) -> Context:
    found = selectors.of_pattern(viewer, pattern.pk).filter(withdrawn_at=None)
    cases, may_refer = selectors.cases(viewer, found[:50]), selectors.referable(viewer, pattern)
    context = {"pattern": pattern, "cases": cases, "may_refer": may_refer}
    return context if cases or may_refer else None


@panel("inbox", "incidents/referrals/_inbox.html")
def inbox(viewer: Actor, record: None) -> Context:
    if not viewer.is_operator:
        return None
    lists = {
        "Referrals to send: the provider has not joined": selectors.unsent(),
        "Overdue referrals": selectors.ignored(),
        "Disputed referrals to rule on": selectors.standing().filter(
            answer="disputed", ruled_cause=""
        ),
    }
    return {
        "lists": [
            (heading, found.count(), selectors.cases(viewer, found[:20]))
            for heading, found in lists.items()
        ]
    }


@panel("organisation", "incidents/referrals/_organisation.html")
def organisation_card(viewer: Actor, organisation: Organisation) -> Context:
    waiting = selectors.referrals(viewer).filter(selectors.WAITING, ai_model__provider=organisation)
    context = {"waiting": waiting.count(), "exposed": exposed(organisation.deployments.all())}
    return context if any(context.values()) else None


@panel("story", "incidents/referrals/_story.html", order=10)
def story(viewer: Actor, report: Report) -> Context:
    incident, told = report.incident, []
    for referral in selectors.of_own_report(report):
        fix = referral.upstream_fix
        standing = fix and adoption.Reach(fix).standing(referral.incident.deployment)
        shared = incident and selectors.shareable(incident, referral.ai_model).filter(pk=report.pk)
        told.append((referral, bool(shared), standing))
    return {"told": told} if told else None


@panel("deployment", "incidents/referrals/_exposed.html", order=10)
def deployment_notice(viewer: Actor, deployment: Deployment) -> Context:
    return {"exposed": exposed(Deployment.objects.filter(pk=deployment.pk))}


def _published_patterns(reports: QuerySet[Report]) -> list[list[Incident]]:
    """Published incidents that are alike. The unpublished ones beside them leave no trace."""
    alike = defaultdict(list)
    published = access.published().filter(pk__in=reports.values("incident")).exclude(pattern=None)
    for incident in published.defer("centroid")[:200]:
        alike[incident.pattern_id].append(incident)
    return [group for group in alike.values() if len({i.deployment_id for i in group}) > 1]


@panel("model", "incidents/referrals/_model.html", order=10)
def model_record(viewer: Actor, model: AIModel) -> Context:
    is_traced, traces = traced_to([model.pk]), graph.Traces()
    counted = access.counted_reports(viewer).filter(is_traced, incident__isnull=False)
    readable = access.live_incidents(viewer).filter(pk__in=counted.values("incident"))
    formed = patterns.patterns(viewer).filter(pk__in=counted.values("incident__pattern"))
    views = [patterns.view(viewer, pattern, traces) for pattern in formed[:10]]
    tally = counted.aggregate(
        reports=Count("pk"),
        incidents=Count("incident", distinct=True),
        deployments=Count("deployment", distinct=True),
    )
    return {
        "model": model,
        "tally": tally,
        "incidents": readable.order_by("-priority", "pk").defer("centroid")[:10],
        "patterns": views,
        "alike": [] if views else _published_patterns(Report.objects.filter(is_traced)),
        "referrals": selectors.referrals(viewer).filter(ai_model=model).count(),
        "lacks": adoption.affecting([model.pk]),
        "carries": adoption.upstream_fixes().filter(fixed_model=model),
        "may_announce": services.speaks_for(viewer, model.provider, Right.RELEASE),
    }
