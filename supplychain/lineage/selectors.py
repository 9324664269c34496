"""Links, who may speak on them, and the history of a release."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.db.models import F, Q, QuerySet, Value

from core.accounts.names import name_key
from core.actors import Actor
from core.models import Event, Organisation
from core.rights import Right
from supplychain.lineage.events import LINK_REMOVED, RELEASE_CORRECTED, RELEASE_RECORDED
from supplychain.models import AIModel, Amendment, Lineage, LinkNote, ModelUse, Release

AnyLink = Lineage | ModelUse
_SIDES = {
    "lineage": ("child__provider", "parent__provider"),
    "use": ("release__deployment__deployer", "ai_model__provider"),
}


def links(kind: str) -> QuerySet[Any]:
    found = Lineage.objects.all() if kind == "lineage" else ModelUse.objects.select_related("host")
    return found.select_related(*_SIDES[kind], "asserted_by").order_by("pk")


def links_concerning(kind: str, organisation: Organisation | None) -> QuerySet[Any]:
    lower, upper = _SIDES[kind]
    either = Q(**{lower: organisation}) | Q(**{upper: organisation}) if organisation else Q()
    return links(kind).filter(either)


def link_keys(organisation: Organisation | None = None, standing: str = "") -> QuerySet[Any]:
    """The kind and id of links of both kinds, newest first. `links_of` loads a page of them."""
    parts = []
    for kind, (lower, upper) in _SIDES.items():
        found = links_concerning(kind, organisation).order_by()
        if standing:
            found = found.filter(standing=standing)
        if standing == "asserted":  # nobody else has a word to give on a team's own link
            found = found.exclude(**{lower: F(upper), "asserted_by": F(upper)})
        if standing == "asserted" and organisation:
            found = found.exclude(asserted_by=organisation)
        parts.append(found.annotate(of=Value(kind)).values_list("of", "pk", "asserted_at"))
    return parts[0].union(parts[1]).order_by("-asserted_at", "of", "-pk")


def links_of(keys: Iterable[tuple[str, int, datetime]]) -> list[AnyLink]:
    wanted = [(kind, pk) for kind, pk, _ in keys]
    found = {kind: links(kind).in_bulk([pk for of, pk in wanted if of == kind]) for kind in _SIDES}
    return [found[kind][pk] for kind, pk in wanted if pk in found[kind]]


def notes(**ends: Any) -> QuerySet[LinkNote]:
    return LinkNote.objects.filter(**ends).select_related("organisation", "ai_model")


def subject_of_removed(kind: str, pk: int) -> Release | AIModel | None:
    """The release or model whose history tells of a link that has been removed."""
    removal = Event.objects.filter(
        entries__model=links(kind).model._meta.label_lower,
        entries__record_id=pk,
        entries__kind=LINK_REMOVED,
    ).last()
    if removal is None:
        return None
    if kind == "use":
        return Release.with_withdrawn.get(pk=removal.data["release_id"])
    return AIModel.objects.get(pk=removal.data["child_id"])


def stances(link: AnyLink) -> dict[int | None, str]:
    """The last word of each organisation, or of the operator (None), on a link."""
    last: dict[int | None, str] = {}
    for author, kind in notes(**link.ends).values_list("organisation", "kind"):
        if kind == LinkNote.Kind.REMOVED:  # asserting it anew must not shed a dispute
            last = {who: said for who, said in last.items() if said == LinkNote.Kind.DISPUTED}
        elif kind != LinkNote.Kind.DESCRIBED:
            last[author] = kind
    return last


def speaks_for(actor: Actor, *sides: Organisation) -> Organisation | None:
    """The first of these that the actor keeps records for as a member, not as the operator."""
    return next((side for side in sides if side.pk in actor.organisations(Right.RELEASE)), None)


@dataclass(frozen=True)
class Dating:
    """The dates that a release was given at one moment."""

    made_at: datetime
    starts_on: date | None
    ends_on: date | None


def datings(release: Release) -> list[Dating]:
    """List the dates that a release has been given.

    Read from the log, so that no correction goes unseen. The first is how it was recorded.
    """
    found = Event.objects.filter(
        entries__model=Release._meta.label_lower,
        entries__record_id=release.pk,
        kind__in=[RELEASE_RECORDED, RELEASE_CORRECTED],
    )
    rows = found.values_list("kind", "recorded_at", "data")
    return [
        Dating(at, _day(data.get("starts_on")), _day(data.get("ends_on")))
        for place, (kind, at, data) in enumerate(rows)
        if not place or kind == RELEASE_CORRECTED  # a later recording only adds a model
    ]


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def ai_models() -> QuerySet[AIModel]:
    return AIModel.objects.select_related("provider")


def model_named(name: str, *, or_formerly: bool = True) -> AIModel | None:
    """Find a model by name, in any letter case and under any of its provider's names."""
    prefix, _, own = name.partition("/")
    siblings = ai_models().filter(provider__aliases__key=name_key(prefix), name__iendswith=own)
    same = (item for item in siblings if item.name.partition("/")[2].lower() == own.lower())
    found = ai_models().filter(name__iexact=name).first() or next(same, None)
    if found is None and or_formerly:
        renamings = Amendment.objects.filter(kind=Amendment.Kind.NAME, before__iexact=name)
        return renaming.ai_model if (renaming := renamings.last()) else None
    return found
