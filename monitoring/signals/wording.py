"""A signal in words: what it says, what it does not show, and the settings that it used."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from math import log2
from typing import Any

from django.template.defaultfilters import pluralize

from core.actors import Actor
from incidents import attributes
from incidents.choices import Domain
from monitoring.engine import fix, subgroup, surge, upstream
from monitoring.models.signals import Signal
from monitoring.signals import selectors
from monitoring.signals.fixes import Outcome, Reliance
from monitoring.signals.subgroups import MIN_BATCH, MIN_MEMBERS
from supplychain.models.duties import Source

Facts = dict[str, Any]
CHANNELS = {"first_hand": "first-hand", "relayed": "relayed", "imported": "imported"}


@dataclass(frozen=True)
class Wording:
    title: str
    sentence: str
    limits: list[str]
    settings: dict[str, str]
    is_self_reported: bool = False


def wording(viewer: Actor, signal: Signal) -> Wording:
    told = {"subgroup": _subgroup, "surge": _surge, "upstream": _upstream, "fix": _fix}
    return told[signal.kind](signal, selectors.facts(viewer, signal))


def worded(viewer: Actor, signals: Iterable[Signal]) -> list[tuple[Signal, Wording]]:
    return [(signal, wording(viewer, signal)) for signal in signals]


def day_name(day: date | str) -> str:
    day = date.fromisoformat(day) if isinstance(day, str) else day
    return f"{day.day} {day:%B %Y}"


def group_name(group: str) -> str:
    name, _, answer = group.partition("=")
    question, answers = attributes.QUESTIONS.get(name, (name, {}))
    return str(question) if answer == "yes" else f"{question}: {answers.get(answer, answer)}"


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{pluralize(number)}"


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _subgroup(signal: Signal, facts: Facts) -> Wording:
    group, harm = group_name(facts["group"]), Domain(facts["domain"]).label.lower()
    share = percent(facts["share"])
    return Wording(
        f"“{group}” stands out in reports of {harm}",
        f"The group “{group}” reports {harm} more than its share of users ({share}) explains.",
        [
            "That the product treats this group worse. A group may be more ready to report, or "
            "to say who they are.",
            "Which reports or incidents are theirs, or how many. That stays hidden, to protect "
            "the people who reported.",
            "Anything, if the base rate is wrong. Nor does it clear a group that has no signal.",
        ],
        {
            "Base rate": f"{share} of users, given by {Source(facts['source']).label} "
            f"(version {facts['version']})",
            "Test": f"Mixture likelihood ratio, against {subgroup.BETA} times the base rate",
            "Alarm at": f"{facts['threshold']:,}, for {counted(facts['groups'], 'group')} and a "
            f"{subgroup.ALPHA:.0%} chance of any false alarm",
            "Reports": f"{CHANNELS[facts['channel']].capitalize()}, by the harm that the reporter "
            "chose. One with no answer counts as outside the group",
            "Privacy": f"Batches of {MIN_BATCH} reporters or more; a group is named from "
            f"{MIN_MEMBERS} reporters",
        },
    )


def _surge(signal: Signal, facts: Facts) -> Wording:
    when = "on" if facts["days"] == 1 else f"in the {facts['days']} days to"
    usual = f"{facts['expected']:,.{0 if facts['expected'] >= 10 else 1}f}"
    expected = f"about {usual} were" if facts["expected"] >= 1 else "fewer than one was"
    return Wording(
        f"Surge in incident {signal.incident_id}" if signal.incident_id else "Surge in all reports",
        f"{counted(facts['reports'], CHANNELS[facts['channel']] + ' report')} came {when} "
        f"{day_name(facts['day'])}, where {expected} expected"
        f"{' for that much usage' if facts['uses_usage'] else ''}.",
        [
            "That harm has grown. Publicity, a campaign or a new report button raises reports too.",
            "That usage was as the deployer says."
            if facts["uses_usage"]
            else "Whether the product was simply used more: no usage was sent for these days.",
            "That a release on the chart is the cause.",
        ],
        {
            "Test": "Negative-binomial CUSUM, for a rise of 2, 4 or 8 times",
            "Alarm at": f"{facts['threshold']:,}",
            "Baseline": f"{facts['baseline_days']} monitored days, from {surge.BASELINE_FROM} to "
            f"{surge.BASELINE_TO} days before, by weekday",
            "Against": "The deployer's daily usage" if facts["uses_usage"] else "Days",
        },
    )


def _upstream(signal: Signal, facts: Facts) -> Wording:
    peers = f"{facts['peers']} other deployers"
    settings = {
        "Test": "Bayes factor over deployers, for odds 2, 4 or 8 times the peers'; the least "
        "result when each deployer is left out in turn",
        "Alarm at": f"{facts['threshold']:,}, for {counted(facts['patterns'], 'pattern')} on this "
        f"model and α = {upstream.ALPHA}",
        "Peers": f"{peers} in {'the same sectors' if facts['is_same_sector'] else 'any sector'}",
    }
    for name, key in ("On the model", "model_counts"), ("Among peers", "peer_counts"):
        if key in facts:
            settings[name] = "{:,} of {:,} reports are in the pattern".format(*facts[key])
    if "peer_counts" in facts:
        settings["Pooled"] = _pooled(*facts["model_counts"], *facts["peer_counts"])
    return Wording(
        f"Pattern {signal.pattern_id} is associated with {signal.ai_model}",
        f"{facts['affected']} deployers that run {signal.ai_model}, or a model derived from it, "
        f"have this problem. It makes up more of their reports than of those of {peers}, "
        "whichever one deployer is left out.",
        [
            "That the model is the cause. Its deployers may share a supplier, a design or a kind "
            "of user"
            + ("." if facts["is_same_sector"] else ", and too few peers share their sector."),
            "How common the harm is. It compares shares of reports.",
            "Which model of a lineage is at fault: a model and its parent can both be signalled.",
        ],
        settings,
    )


def _pooled(a: int, on_model: int, c: int, among_peers: int) -> str:
    """The usual measures of disproportion. One noisy deployer can drive any of them."""
    b, d, expected = on_model - a, among_peers - c, on_model * (a + c) / (on_model + among_peers)
    ratios = {"PRR": (a * among_peers, c * on_model), "ROR": (a * d, b * c)}
    said = [f"{name} {top / bottom:.1f}" for name, (top, bottom) in ratios.items() if bottom]
    said.append(f"IC {log2((a + 0.5) / (expected + 0.5)):.1f}")
    return f"{', '.join(said)}. For description only: these ignore how deployers differ"


def _fix(signal: Signal, facts: Facts) -> Wording:
    outcome, landed = Outcome(facts["outcome"]), date.fromisoformat(facts["day"])
    counts = (
        f"{facts['before']:,} in the four weeks before the fix, and {facts['after']:,} in the "
        f"{counted(facts['weeks'], 'week')} after it."
    )
    next_look = landed + timedelta(days=7 * (facts["weeks"] + 1) + 1 + fix.DELAY)
    sentences = {
        Outcome.FELL: f"Reports fell below their level before the fix: {counts}",
        Outcome.NOT_HALVED: f"Reports have not halved: {counts}",
        Outcome.TOO_EARLY: (f"Reports so far: {counts} " if facts["weeks"] else "")
        + f"The next full week can be weighed from {day_name(next_look)}, once its reports are "
        "in and grouped.",
        Outcome.INCONCLUSIVE: f"Eight weeks of reports have not settled it: {counts}",
        Outcome.NO_BASELINE: f"The test needs {fix.DAYS} monitored days before the fix, and there "
        f"were {facts['monitored_days']}. Reporters or an outside retest can still verify it.",
    }
    said = [sentences[outcome]]
    if outcome != Outcome.NO_BASELINE:
        if facts["was_falling"] and outcome != Outcome.NOT_HALVED:
            said.append("Reports were already falling, so a fall cannot count for this fix.")
        if older := facts.get("on_older_versions"):
            said.append(
                f"Of those after it, {older:,} named a version without the fix, and cannot tell "
                "against it."
            )
        if facts["is_backdated"]:
            said.append("The landing was backdated, so the test goes by the day it was recorded.")
    rests_on = [Reliance(cause).label for cause in facts["rests_on"] if facts["weeks"]]
    if rests_on:
        said.append(
            "This is self-reported, and does not verify the fix: it rests on "
            f"{' and '.join(rests_on)}."
        )
    uses_usage = Reliance.USAGE in facts["rests_on"]
    return Wording(
        f"Fix {signal.fix_id} of incident {signal.incident_id}: {outcome.label.lower()}",
        " ".join(said),
        [
            "That the fix is the cause, or that it did nothing. Reports also follow publicity"
            + ("." if uses_usage else " and usage, and no usage was sent for these days."),
            "That the harm has ended. A reporter's dissent or a recurrence outranks this verdict.",
        ],
        {
            "Test": f"Rates before and after {day_name(landed)}, weighed weekly for eight weeks",
            "Fell at": f"Evidence of {fix.FELL_AT}, against both four-week blocks before the fix",
            "Not halved at": f"Evidence of {fix.NOT_HALVED_AT}, against the last 28 and 7 days",
            "Reports": "By the day of the harm, if filed within a week; also those moved out",
            "Against": "The deployer's daily usage" if uses_usage else "Days",
            "Dispersion": f"{facts['dispersion']:g}",
        },
        bool(rests_on),
    )
