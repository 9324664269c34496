"""Correcting what reports are about, and keeping a deployer's own themes."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from core.actors import Actor
from core.errors import Conflict, Refused
from core.jobs import queue
from core.log import events
from core.rights import Right
from core.text import checked
from incidents.assessment import downgrades, judging, vocabulary
from incidents.assessment.vocabulary import About
from incidents.choices import Domain, Kind
from incidents.labelling.events import THEME_ADDED, THEME_CHANGED
from incidents.models import Incident, OwnTheme, Report
from incidents.reports import counts
from incidents.reports.former_words import keep_former
from incidents.reports.locking import for_triage
from supplychain.locking import lock
from supplychain.models import Deployment

MAX_OWN_THEMES = 50  # in use, for one product
MAX_SENTENCES = 20
_LIMITS = {"title": 80, "definition": 500, "examples": 5000}


@transaction.atomic
def set_themes(
    *,
    actor: Actor,
    reports: Sequence[Report] = (),
    incidents: Sequence[Incident] = (),
    kind: str = "",
    themes: Sequence[str] = (),
) -> int:
    """Say what reports and whole incidents are about: all of them, or none.

    Tells how many reports that changed.
    """
    records: list[Report | Incident] = [*reports, *incidents]
    if not records:
        raise Refused("Choose at least one report or incident.", field="reports")
    deployments = {}
    for record in records:
        if record.deployment is None:
            actor.require_operator()
            raise Conflict(f"Report {record.pk} has no product yet. Route it first.")
        actor.require(Right.TRIAGE, record.deployment.deployer_id)
        deployments[record.deployment.pk] = record.deployment
    changed = 0
    for pk in sorted(deployments):
        lock(pk)
        about = vocabulary.checked(kind, themes, vocabulary.in_use(pk))
        changed += _label_reports(actor, pk, [r for r in reports if r.deployment_id == pk], about)
        for incident in incidents:
            if incident.deployment_id == pk:
                changed += _label_incident(actor, for_triage(actor, incident), about)
    return changed


def _label_reports(actor: Actor, deployment_id: int, reports: list[Report], about: About) -> int:
    ids = [report.pk for report in reports]
    found = judging.assessed(deployment_id, ids)
    if missing := sorted(set(ids) - {report.pk for report in found}):
        raise Conflict(f"Report {missing[0]} is erased, has left, or has not been read yet.")
    return judging.label(actor, dict.fromkeys(found, about))


def _label_incident(actor: Actor, incident: Incident, about: About) -> int:
    """A report that the operator has ruled on keeps its kind, and holds up no other."""
    reports = incident.reports.all()
    if about.kind != Kind.AI:
        reports = reports.exclude(pk__in=downgrades.ruled_out(about.kind))
    found = judging.assessed(incident.deployment_id, list(reports.values_list("pk", flat=True)))
    if not found:
        raise Conflict(
            f"No report of incident {incident.pk} can be changed: each is erased, "
            "has not been read yet, or was ruled on by the operator."
        )
    return judging.label(actor, dict.fromkeys(found, about), for_incident=True)


@transaction.atomic
def add_theme(
    *,
    actor: Actor,
    deployment: Deployment,
    kind: str,
    title: str,
    definition: str = "",
    examples: str = "",
    domain: int | None = None,
    reports: Sequence[Report] = (),
) -> OwnTheme:
    """Add a theme to one product. The reports get it, and teach it beside the sentences."""
    actor.require(Right.TRIAGE, deployment.deployer_id)
    lock(deployment.pk)
    if kind not in (Kind.AI, Kind.SERVICE):
        raise Refused("A theme's kind is ai or service.", field="kind")
    if foreign := [report.pk for report in reports if report.deployment_id != deployment.pk]:
        raise Refused(f"Report {foreign[0]} is not about {deployment}.", field="reports")
    theme = OwnTheme(deployment=deployment, kind=kind, domain=domain)
    theme.title, theme.definition, theme.examples = title, definition, examples
    _clean(theme)
    if not (theme.examples or reports):
        raise Refused("Give a few example sentences, or reports.", field="examples")
    data = {"by_deployer": downgrades.is_deployer(actor, theme)}
    events.save(actor, THEME_ADDED, theme, about=[deployment], data=data)
    if reports:
        set_themes(actor=actor, reports=reports, themes=[theme.theme_id])
    queue.enqueue("learn", deployment.pk)
    return theme


@transaction.atomic
def change_theme(*, actor: Actor, theme: OwnTheme, **changes: Any) -> OwnTheme:
    """Set any of `title`, `definition`, `examples`, `domain` and `is_retired`.

    A retired theme stays on the reports that people gave it, and leaves the others.
    """
    if unknown := set(changes) - {*_LIMITS, "domain", "is_retired"}:
        raise TypeError(f"Not a part of a theme that can change: {unknown}")
    actor.require(Right.TRIAGE, theme.deployment.deployer_id)
    lock(theme.deployment_id)
    before, theme = OwnTheme.objects.get(pk=theme.pk), OwnTheme.objects.get(pk=theme.pk)
    for name, value in changes.items():
        setattr(theme, name, value)
    _clean(theme)
    news = [name for name in changes if getattr(theme, name) != getattr(before, name)]
    if not news:
        return theme
    data = {name: name in _LIMITS or getattr(theme, name) for name in news}  # no words
    if former := "\n".join(getattr(before, name) for name in news if name in _LIMITS):
        data["former"] = keep_former(actor, theme.deployment_id, former)
    if "examples" in news:
        data["by_deployer"] = downgrades.is_deployer(actor, theme)
    aspects = {"retirement" if name == "is_retired" else "content" for name in news}
    events.save(actor, THEME_CHANGED, theme, *aspects, about=[theme.deployment], data=data)
    if "domain" in news:
        counts.recount(theme.deployment.incidents.filter(theme=theme.theme_id))
    queue.enqueue("learn", theme.deployment_id)
    return theme


def _clean(theme: OwnTheme) -> None:
    for name, limit in _LIMITS.items():
        setattr(theme, name, checked(getattr(theme, name), name, limit, required=name == "title"))
    theme.title = " ".join(theme.title.split())
    sentences = [line.strip() for line in theme.examples.splitlines() if line.strip()]
    if len(sentences) > MAX_SENTENCES:
        raise Refused(f"Give at most {MAX_SENTENCES} sentences.", field="examples")
    theme.examples = "\n".join(sentences)
    if theme.domain is not None and (theme.kind != Kind.AI or theme.domain not in Domain.values):
        raise Refused("Only a theme about the AI has a domain, from 1 to 7.", field="domain")
    if theme.is_retired:
        return
    others = [t for t in vocabulary.in_use(theme.deployment_id).values() if t.id != theme.theme_id]
    if any(other.title.casefold() == theme.title.casefold() for other in others):
        raise Refused(f"There is already a theme called “{theme.title}”.", field="title")
    if sum(OwnTheme.pk_of(other.id) is not None for other in others) >= MAX_OWN_THEMES:
        raise Refused(f"A product has at most {MAX_OWN_THEMES} themes of its own. Retire one.")
