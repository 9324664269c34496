"""Whether each method can run for a deployment, and if not, what it lacks."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Exists, Max, OuterRef

from core.actors import SYSTEM, Actor
from incidents.choices import Domain
from incidents.models import Incident, Report
from monitoring.engine import fix, surge, upstream
from monitoring.models.signals import Signal
from monitoring.signals import fixes, selectors, subgroups, surges, upstreams
from monitoring.signals.charts import Chart, daily
from monitoring.signals.voices import Channel, ReportHistory
from monitoring.signals.wording import CHANNELS, counted, day_name, group_name
from supplychain.duties.selectors import base_rates
from supplychain.lineage import graph
from supplychain.lineage import selectors as registry
from supplychain.models import Deployment

MAX_FIXES = 10


@dataclass
class Readiness:
    is_running: bool = False
    lacks: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)


def of_surges(report_history: ReportHistory, incident: Incident | None = None) -> Readiness:
    found, deployment = Readiness(), report_history.deployment
    for channel in Channel.values:
        window = surges.Window(report_history, channel)
        if channel != Channel.FIRST_HAND and not window.monitored.any():
            continue
        counts = window.counts([incident.pk] if incident else None)
        [stream] = window.streams(counts)
        if channel != Channel.FIRST_HAND and not stream.counts.any():
            continue
        name = f"{CHANNELS[channel].capitalize()} reports"
        if stream.baseline_days < surge.MIN_DAYS:
            found.lacks.append(
                f"{name} need a baseline of {surge.MIN_DAYS} monitored days that are at least "
                f"{surge.BASELINE_TO} days old, and have {stream.baseline_days}."
            )
        else:
            found.is_running = True
        if stream.uses_usage:
            [bare] = window.streams(counts, ignore_usage=True)
            if bare.is_alarmed and not stream.is_alarmed:
                found.notes.append(f"{name} have surged, but the deployer's usage explains it.")
        if stream.counts[-surges.SHOWN :].any():
            note = (
                "Expected for the deployer's usage."
                if stream.uses_usage
                else "With no usage, more users look like a surge."
            )
            found.charts.append(daily(deployment, stream.series(), f"{name} a day", note))
    return found


def of_subgroups(viewer: Actor, deployment: Deployment) -> Readiness:
    """Say whether the subgroup test runs for a deployment, and what it lacks.

    Only its leads mention reporters' attributes, and the deployer does not get those.
    """
    ends = deployment.batches.order_by().values("domain", "channel").annotate(last=Max("pk"))
    batches = list(deployment.batches.filter(pk__in=ends.values("last")))
    rates = base_rates(SYSTEM, deployment)
    found = Readiness(is_running=bool(batches))
    if rates is None:
        found.lacks.append(
            "It needs the make-up of this product's users, from the deployer or the operator."
        )
    else:
        found.notes.append(
            f"Base rates of {counted(len(rates.shares), 'group')}: version {rates.version}, given "
            f"by {rates.get_source_display()} on {day_name(rates.recorded_at)}."
            + (" Evidence from before a change is kept." if rates.version > 1 else "")
        )
    if not batches:
        found.lacks.append(
            f"No batch has closed. One needs {subgroups.MIN_BATCH} reporters who chose the "
            "same kind of harm."
        )
    for last in batches:
        stream = f"{Domain(last.domain).label}, {CHANNELS[last.channel]}"
        found.notes.append(f"{stream}: last tested on {day_name(last.closed_at)}.")
        if last.leads and selectors.sees_subgroup_evidence(viewer, deployment):
            found.notes.append(
                f"Unconfirmed lead in these: {'; '.join(map(group_name, last.leads))}. It stands "
                "out only if reporters who gave no answer are left out, which often misleads."
            )
    return found


def of_upstream(deployment: Deployment) -> Readiness:
    """Say whether the upstream test can run for a deployment, and what it lacks.

    It reads the public registry. Of others' reports it reveals only whether enough deployers have
    any.
    """
    used = list(registry.ai_models().filter(releases__deployment=deployment).distinct())
    trace = graph.Trace(used, graph.ancestry(model.pk for model in used))
    reported = Report.objects.filter(deployment=OuterRef("pk")).exclude(
        status=Report.Status.QUARANTINED
    )
    reporting = set(Deployment.objects.filter(Exists(reported)).values_list("deployer", flat=True))
    found = Readiness(lacks=[] if used else ["It needs a release that names its models."])
    for model in dict.fromkeys([*used, *trace.upstream]):
        users = set(graph.releases_on([model.pk]).values_list("deployment__deployer", flat=True))
        if len(users) < upstream.MIN_AFFECTED:
            found.lacks.append(
                f"{model} needs {upstream.MIN_AFFECTED} deployers, and has {len(users)}."
            )
        elif len(reporting - users) < upstream.MIN_PEERS:
            found.lacks.append(f"{model} needs {upstream.MIN_PEERS} peers that have reports.")
        else:
            found.is_running = True
            found.notes.append(f"{model} has enough deployers, and peers to compare them with.")
    if not deployment.incidents.filter(pattern__in=upstreams.broad_patterns()).exists():
        found.is_running = False
        found.lacks.append(
            f"It needs a problem here that {upstream.MIN_AFFECTED} deployers have in common."
        )
    return found


def verdict(incident: Incident, report_history: ReportHistory) -> Signal | None:
    """Give the verdict on an incident's fix, or if there is none yet, how it stands today."""
    return fixes.given(incident) or fixes.assess(incident, report_history)


def of_fixes(monitored_days: int, verdicts: Sequence[Signal]) -> Readiness:
    found = Readiness(any(v.facts["outcome"] != fixes.Outcome.NO_BASELINE for v in verdicts))
    if monitored_days < fix.DAYS:
        found.lacks.append(
            f"It needs {fix.DAYS} monitored days before a fix, and has {monitored_days}."
        )
    if not verdicts:
        found.lacks.append("It needs a fix that has landed.")
    return found
