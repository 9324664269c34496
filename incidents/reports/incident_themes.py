"""An incident's kind, themes and suggested domain, counted from those of its reports."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count

from incidents.choices import Judge, Kind
from incidents.models import Incident, OwnTheme, Report
from incidents.themes import OTHER, THEMES

FIELDS = ("kind", "theme", "themes", "judge", "suggested_domain", "suggestion_confidence")
MAX_THEMES = 3
MIN_SHARE = 0.25  # of its reports, for a theme beside the main one


@dataclass(frozen=True)
class _Votes:
    """So many reports of one incident that were judged alike."""

    kind: str | None
    themes: list[str] | None
    judge: str | None
    labelled_with: int | None  # the incident that a person judged whole
    domain: int | None  # the reporter's choice
    count: int


def count(incidents: Sequence[Incident]) -> None:
    """Set `FIELDS` on each incident, for the caller to save."""
    judged = [f"assessment__{name}" for name in ("kind", "themes", "judge")]
    rows = Report.objects.filter(incident__in=incidents).order_by()
    votes: dict[int, list[_Votes]] = defaultdict(list)
    alike = rows.values_list("incident", *judged, "label__incident", "domain")
    for pk, *row in alike.annotate(Count("pk")):
        votes[pk].append(_Votes(*row))
    domains = _domains({name for own in votes.values() for v in own for name in v.themes or ()})
    for incident in incidents:
        deciding = _deciding(incident, [v for v in votes[incident.pk] if v.kind])
        incident.kind = _kind(deciding)
        agreeing = [v for v in deciding if v.kind == incident.kind]
        incident.themes = _themes(agreeing)
        incident.theme = next(iter(incident.themes), "")
        incident.judge = _judge(agreeing)
        _suggest_domain(incident, votes[incident.pk], agreeing, domains)


def _deciding(incident: Incident, votes: list[_Votes]) -> list[_Votes]:
    """Once people have judged a whole incident, only they count.

    But their word does not cover later reports about the AI, once those are the greater part.
    """
    people = [v for v in votes if v.judge == Judge.PERSON]
    if not any(v.labelled_with == incident.pk for v in people):
        return votes
    return people if _kind(people) == Kind.AI or _kind(votes) != Kind.AI else votes


def _kind(votes: list[_Votes]) -> str:
    ai, service = (sum(v.count for v in votes if v.kind == k) for k in (Kind.AI, Kind.SERVICE))
    if ai or service:
        return Kind.AI.value if ai >= service else Kind.SERVICE.value
    return Kind.NONE.value if votes else ""


def _themes(votes: list[_Votes]) -> list[str]:
    main: Counter[str] = Counter()
    named: Counter[str] = Counter()
    for vote in votes:
        main.update(dict.fromkeys((vote.themes or [])[:1], vote.count))
        named.update(dict.fromkeys(vote.themes or [], vote.count))
    enough = MIN_SHARE * main.total()
    ranked = sorted(named.keys() - {OTHER}, key=lambda name: (-main[name], -named[name], name))
    common = [name for name in ranked if named[name] >= enough]
    if not ranked or main[ranked[0]] < MIN_SHARE * main[OTHER]:
        return [OTHER, *common][:MAX_THEMES] if main else []
    return list(dict.fromkeys([ranked[0], *common]))[:MAX_THEMES]


def _judge(votes: list[_Votes]) -> str:
    """A person only if no machine had a say. Otherwise, the machine that judged the most."""
    machines: Counter[str] = Counter()
    for vote in votes:
        if vote.judge and vote.judge != Judge.PERSON:
            machines[vote.judge] += vote.count
    return max(sorted(machines), key=machines.__getitem__, default="person" if votes else "")


def _domains(theme_ids: set[str]) -> dict[str, int | None]:
    own = OwnTheme.objects.filter(pk__in=list(filter(None, map(OwnTheme.pk_of, theme_ids))))
    return {t.id: t.domain for t in THEMES.values()} | {t.theme_id: t.domain for t in own}


def _suggest_domain(
    incident: Incident, votes: list[_Votes], agreeing: list[_Votes], of: dict[str, int | None]
) -> None:
    """Each report speaks for the domain that its reporter chose, or else for that of its theme."""
    chosen: Counter[int] = Counter()
    every: Counter[int] = Counter()
    for vote in votes:
        themes = vote.themes if incident.kind == Kind.AI and vote in agreeing else None
        if domain := vote.domain or next(filter(None, map(of.get, themes or ())), None):
            every[domain] += vote.count
            chosen[domain] += vote.count if vote.domain else 0
    best = max(sorted(every), key=lambda domain: (every[domain], chosen[domain]), default=None)
    incident.suggested_domain = best
    incident.suggestion_confidence = best and every[best] / sum(v.count for v in votes)
