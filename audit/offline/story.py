"""Printing verified evidence as a timeline, using only what the log vouches for."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from audit.offline.evidence import Evidence
from audit.offline.formats import Json

INCIDENT, REPORT, FIX = "incidents.incident", "incidents.report", "incidents.fix"
ARRIVALS = ("report.received", "reports.imported")
_STEPS = {
    "incident.dismissed": "Dismissed ({reason})",
    "dismissal.contested": "Dismissal contested",
    "downgrade.contested": "Downgrade contested",
    "downgrade.made": "Reports downgraded",
    "incident.reopened": "Reopened",
    "correction.merge": "Merged",
    "correction.undone": "A regrouping was undone",
    "fix.recorded": "Fix {fix} planned",
    "fix.landed": "Fixed (fix {fix})",
    "fix.redated": "Fix {fix} redated",
    "fix.corrected": "Fix {fix} corrected",
    "fix.landing_corrected": "Fix {fix} redated",
    "fix.withdrawn": "Fix {fix} withdrawn",
    "fix.rolled_back": "Fix {fix} rolled back",
    "incident.verified": "Verified",
    "incident.fix_landed": "Verdict taken back",
    "incident.unverified": "Unverified",
    "incident.disputed": "Disputed",
    "incident.regressed": "Regressed",
    "report.erased": "A report was erased",
}
_OUTSIDE = {"reports_fell": "reports fell", "retest": "an outside retest passed"}


def _all(evidence: Evidence, model: str) -> dict[int, Json]:
    named = ((name.partition(":"), fields) for name, fields in evidence.records.items())
    return {int(pk): fields for (kind, _, pk), fields in named if kind == model}


def _named(event: Json, model: str) -> list[int]:
    return [
        int(name.partition(":")[2]) for name in event["records"] if name.startswith(f"{model}:")
    ]


def _one_line(text: object) -> str:
    """Reduce users' text to one printable line, so it cannot move the cursor or forge a line."""
    return " ".join("".join(c if c.isprintable() else " " for c in str(text)).split())


def _time(stamp: str) -> str:
    return stamp[:16].replace("T", " ")


def _row(step: str, event: Json, claimed: str | None = None, note: str = "") -> str:
    claimed, recorded = claimed or _time(event["claimed_at"]), _time(event["recorded_at"])
    return f"  {step:<26}{claimed:<18}{recorded:<18}{event['id']:>7}  {note}".rstrip()


def _note(event: Json) -> str:
    data = event["data"]
    if event["kind"] == "incident.verified":
        outside = [text for name, text in _OUTSIDE.items() if data.get(name)]
        return "; ".join([f"{data['confirmed']} of {data['asked']} reporters confirmed", *outside])
    if event["kind"] == "report.erased":
        by_job = "its reporter" if data["cause"] == "reporter" else "the site"
        who = {"reporter": "its reporter", "system": by_job}.get(event["actor"], "the operator")
        return f"by {who} (cause: {_one_line(data['cause'])})"
    claimed, recorded = (date.fromisoformat(event[at][:10]) for at in ("claimed_at", "recorded_at"))
    days = (recorded - claimed).days
    return f"BACKDATED by {days} day{'s' * (days > 1)}" if days > 0 else ""


def _arrival(step: str, event: Json) -> str:
    """Format the row for a report's arrival. Its claimed time is the day of the harm, if any."""
    is_dated = event["claimed_at"] != event["recorded_at"]
    claimed = event["claimed_at"][:10] if is_dated else "-"
    return _row(step, event, claimed, "imported" if event["kind"] == "reports.imported" else "")


class _IncidentIndex:
    """Which events and reports belong to which incident, through merges."""

    def __init__(self, evidence: Evidence) -> None:
        self.incidents = _all(evidence, INCIDENT)
        self.events: dict[int, list[Json]] = defaultdict(list)
        self.arrivals: dict[int, list[Json]] = defaultdict(list)  # one for each report
        homes = {pk: fields.get("incident_id") for pk, fields in _all(evidence, REPORT).items()}
        covered: dict[int, set[int]] = defaultdict(set)  # by fix
        for event in evidence.events:
            own = {self.merge_target(pk) for pk in _named(event, INCIDENT) if pk in self.incidents}
            for fix in _named(event, FIX):  # it can land after another has taken its place
                covered[fix] |= own
                own = own | covered[fix]
            for pk in own:
                self.events[pk].append(event)
            if own and event["kind"] == "report.erased":  # nothing of it is opened
                homes |= dict.fromkeys(_named(event, REPORT), min(own))
        for event in evidence.events:
            for report in _named(event, REPORT) if event["kind"] in ARRIVALS else []:
                if home := homes.get(report):
                    self.arrivals[home].append(event)

    def merge_target(self, pk: int) -> int:
        """Follow merges to the incident that remains."""
        for _ in self.incidents:  # bounded, in case the site signed a circle
            if (onward := self.incidents[pk].get("merged_into_id")) not in self.incidents:
                break
            pk = onward
        return pk


def _answer(pk: int, events: list[Json]) -> Json | None:
    """Find the event that set an incident's `answered_at`.

    It is the last to change the "touch" digest, apart from blanking, which changes only the salt.
    """
    found = last = None
    for event in events:
        digest = (event["records"].get(f"{INCIDENT}:{pk}") or {}).get("touch", last)
        if digest != last and event["kind"] != "quote.blanked":
            found = event
        last = digest
    return found


def _steps(pk: int, index: _IncidentIndex) -> Iterator[str]:
    rows: list[tuple[int, str]] = []
    if arrivals := index.arrivals[pk]:
        rows.append((arrivals[0]["id"], _arrival("Reported", arrivals[0])))
        if arrivals[-1] is not arrivals[0]:
            rows.append((arrivals[-1]["id"], _arrival("Last reported", arrivals[-1])))
    answered = index.incidents[pk].get("answered_at")
    if answered and (answer := _answer(pk, index.events[pk])):
        rows.append((answer["id"], _row("Acknowledged", answer)))
    for event in index.events[pk]:
        if step := _STEPS.get(event["kind"]):
            rows.append((event["id"], _row(step.format(**event["data"]), event, note=_note(event))))
    yield f"  {'':<26}{'Claimed (UTC)':<18}{'Recorded (UTC)':<18}{'Event':>7}"
    yield from (row for _, row in sorted(rows, key=lambda pair: pair[0]))
    kinds = {event["kind"] for event in index.events[pk]}
    reached = {
        "acknowledged": answered,
        "fixed": "fix.landed" in kinds,
        "verified": "incident.verified" in kinds,
    }
    if missing := [step for step, is_reached in reached.items() if not is_reached]:
        yield f"  Not shown to be: {', '.join(missing)}."


def _fix(evidence: Evidence, pk: int) -> str:
    fix = evidence.records[f"{FIX}:{pk}"]
    release = evidence.records.get(f"supplychain.release:{fix['release_id']}", {}).get("version")
    facts = [fix["kind"], fix["due_on"] and f"due {fix['due_on']}", release and f"in {release}"]
    summary = _one_line(", ".join(filter(None, facts)))
    return f"  Fix {pk} ({summary}): {_one_line(fix['description'])}"


def tell(evidence: Evidence) -> Iterator[str]:
    index = _IncidentIndex(evidence)
    for pk, incident in sorted(index.incidents.items()):
        if index.merge_target(pk) != pk:
            continue
        deployment = evidence.records[f"supplychain.deployment:{incident['deployment_id']}"]
        count = len(index.arrivals[pk])
        yield ""
        yield (
            f"Incident {pk} of {_one_line(deployment['name'])}: {_one_line(incident['state'])}, "
            f"{count} report{'s' * (count != 1)}"
        )
        if title := incident.get("title"):
            yield f"  {_one_line(title)}"
        yield from _steps(pk, index)
        fixes = {fix for event in index.events[pk] for fix in _named(event, FIX)}
        yield from (
            _fix(evidence, fix) for fix in sorted(fixes) if f"{FIX}:{fix}" in evidence.records
        )
    for pk, report in sorted(_all(evidence, REPORT).items()):
        if "text" in report:
            yield ""
            yield f"Report {pk}, received {_time(report['received_at'])} UTC:"
            yield f"  {_one_line(report['text'])}"
