"""A draft report along the OECD's common reporting framework, from what the viewer may see."""

from typing import Any

from django.conf import settings
from django.db.models import Min
from django.db.models.functions import Coalesce, TruncDate

from core import clock
from core.actors import Actor
from incidents.choices import RemedyKind
from incidents.models import Fix, Incident
from incidents.reports import access, visible
from incidents.reports.visible import VisibleReport
from monitoring.deadlines import facts, selectors
from monitoring.models.deadlines import SeriousMark

NO_ADVICE = "This is no legal advice. Check the law that applies to you, and its present text."
MAX_QUOTED = 20
MANDATORY = {1, 2, 3, 4, 7, 10, 11}
DIMENSIONS = {
    "Metadata": (
        "Title",
        "Description",
        "How the AI system relates to the incident",
        "Submitter",
        "First known date",
        "Countries",
        "Supporting material",
        "Product and version",
        "Developers and deployers",
    ),
    "Harm": ("Severity", "Type of harm", "Quantification", "Unintended or wrongful use"),
    "People and planet": ("Affected stakeholders", "Impact on rights", "Related AI Principles"),
    "Economic context": (
        "Industry",
        "Business function",
        "Link to critical infrastructure",
        "Breadth of deployment",
    ),
    "Data and input": ("Link to training data",),
    "AI model": ("Link to the model", "Usage rights", "Interaction of several systems"),
    "Task and output": ("Tasks", "Highest level of autonomy"),
    "Other": ("Actions taken", "Steps to reproduce", "Additional information"),
}
HARM_TYPES = {
    "death": "physical",
    "health": "physical or psychological",
    "infrastructure": "public interest/critical infrastructure",
    "rights": "human or fundamental rights",
    "property": "economic/property or environmental",
}

Answers = dict[int, list[str]]  # by the criterion's number


def draft(viewer: Actor, mark: SeriousMark, *, with_words: bool = False) -> dict[str, Any]:
    incident = mark.incident.current()
    is_inside = access.is_insider(viewer, incident.deployment)
    answers = _stated(viewer, mark, incident)
    if is_inside:
        for number, more in _from_inside(viewer, incident, with_words).items():
            answers[number] = [*answers.get(number, []), *more]
    named = [(dimension, name) for dimension, names in DIMENSIONS.items() for name in names]
    criteria = [
        {
            "number": number,
            "dimension": dimension,
            "name": name,
            "mandatory": number in MANDATORY,
            "missing": not answers.get(number),
            "answers": answers.get(number, []),
        }
        for number, (dimension, name) in enumerate(named, 1)
    ]
    return {
        "framework": "Aligned with the OECD common reporting framework for AI incidents (2025)",
        "notice": NO_ADVICE,
        "prepared_at": clock.now(),
        "has_reporters_words": with_words and is_inside,
        "missing_mandatory": sorted(number for number in MANDATORY if not answers.get(number)),
        "criteria": criteria,
    }


def _stated(viewer: Actor, mark: SeriousMark, incident: Incident) -> Answers:
    """What every party knows: its own statement, the registry, and anything published."""
    deployment, publication = incident.deployment, incident.publication
    stated = facts.by_group(mark.facts)
    models = selectors.trace(incident)
    if not access.is_insider(viewer, deployment):
        models = [model for model in models if model.provider_id == mark.organisation_id]
    is_own = viewer.user and mark.organisation_id in viewer.rights
    is_hazard = stated["harm"] == ["imminent_risk"]

    def said(fact: str) -> list[str]:
        return [facts.LABELS[fact]] if fact in mark.facts else []

    return {
        1: [publication.title if publication else f"Incident {incident.pk} in {deployment}"],
        2: [publication.summary] if publication else [],
        4: [
            str(mark.organisation),
            *([viewer.user.email] if viewer.user and is_own else []),
            *(facts.LABELS[fact] for fact in stated["standing"]),
        ],
        7: [f"The record of this filing: {settings.SITE_URL}{mark.get_absolute_url()}"],
        8: [str(deployment)],
        9: [
            f"Deployer: {deployment.deployer}",
            *(f"Developer of {model}: {model.provider}" for model in models),
        ],
        10: ["serious hazard" if is_hazard else "serious incident"],
        11: list(dict.fromkeys(HARM_TYPES.get(fact, "other") for fact in stated["harm"])),
        15: said("rights"),
        17: [deployment.get_sector_display()] if deployment.sector else [],
        19: said("infrastructure"),
        29: [
            f"Aware since {mark.aware_at:%Y-%m-%d %H:%M} UTC",
            *([f"Resolved on {mark.resolved_at:%Y-%m-%d}"] if mark.resolved_at else []),
            *(facts.LABELS[f] for f in stated["harm"] + stated["system"]),
            *(f"Law that applies: {facts.LABELS[fact]}" for fact in stated["place"]),
        ],
    }


def _from_inside(viewer: Actor, incident: Incident, with_words: bool) -> Answers:
    reports = access.reports(viewer).filter(incident=incident)
    first = reports.aggregate(day=Min(Coalesce("occurred_on", TruncDate("received_at"))))["day"]
    versions = reports.exclude(release=None).exclude(release__version="").order_by()
    fixes = Fix.objects.filter(coverage__incident__in=incident.family(), withdrawn_at=None)
    fixes = fixes.distinct().order_by("pk")
    remedies = [
        remedy.kind
        for report in visible.for_lists(reports.filter(remedies__isnull=False)).distinct()
        for remedy in visible.read(viewer, report).remedies
    ]
    quoted = visible.for_lists(reports.filter(erased_at=None)).order_by("-gravity", "pk")
    quoted = quoted[: MAX_QUOTED if with_words else 0]
    return {
        5: [first.isoformat()] if first else [],
        7: [
            f"Reports and timeline: {settings.SITE_URL}{incident.get_absolute_url()}",
            # Masked even for the deployer, since this is written to be sent on.
            *(
                f"Report {report.pk}: {VisibleReport(report, False, is_masked=True).gist}"
                for report in quoted
            ),
        ],
        8: [
            f"Version {v}" for v in sorted(set(versions.values_list("release__version", flat=True)))
        ],
        12: [f"Reports received: {incident.voice_count}. This does not count the people affected."],
        27: [
            *(
                f"{fix.get_kind_display()}, "
                f"{f'landed {fix.landed_at:%Y-%m-%d}' if fix.landed_at else 'planned'}: "
                f"{fix.description}"
                for fix in fixes
            ),
            *(f"Remedy: {RemedyKind(kind).label}" for kind in sorted(set(remedies))),
        ],
    }
