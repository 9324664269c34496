"""Correcting and withdrawing fixes, notes, remedies and rulings."""

from core.actors import COMMAND, reporter
from incidents.triage import contests, dialogue, editing
from incidents.triage import services as triage
from tests import build
from tests.harmtrace.routes import CALLERS, INCIDENT, INSIDE, OPERATOR, TEAM, route

SECRETS = {"Formerwords": INSIDE | {"key"}}
NOTE, REMEDY, FIX = "@own_note.pk", "@remedy.pk", "@spare_fix.pk"
PAGES = {
    "operator@example.org": [
        f"/{records}/1/{action}/"
        for records in ("fixes", "remedies")
        for action in ("correct", "withdraw")
    ]
}


def furnish(world):
    note = triage.add_note(actor=COMMAND, incident=world.incident, text="Formerwords")
    world.own_note = editing.correct_note(actor=COMMAND, note=note, text="Mended.")
    world.remedy = dialogue.record_remedy(
        actor=COMMAND, report=world.report, kind="refund", description="Paid back."
    )
    world.spare_fix = build.fix(build.incident(build.report(world.deployment)), landed=False)
    report = build.report(world.deployment)
    triage.dismiss(actor=COMMAND, incident=build.incident(report), reason="intended")
    contest = dialogue.contest_decision(actor=reporter(report.pk), reason="It is wrong.")
    world.ruled = contests.rule_on_contest(
        actor=COMMAND, contest=contest, upheld=False, ruling="No."
    )


TABLE = [
    *(
        route(f"{name}_action", record, action, private=True, get=TEAM, post=TEAM)
        for name, record in (("fix", FIX), ("note", NOTE), ("remedy", REMEDY))
        for action in ("correct", "withdraw")
    ),
    route("contest_action", "@ruled.pk", "correct", private=True, get=OPERATOR, post=OPERATOR),
    route("incident_action", INCIDENT, "accept", get=TEAM, post=TEAM),
    route("api:incidents-accept-fix", INCIDENT, post=TEAM),
    route("api:incidents-timeline", INCIDENT, get=INSIDE | {"key", "researcher"}),
    route("api:fixes-withdraw", FIX, private=True, post=TEAM),
    *(route(f"api:{name}-list", get=CALLERS) for name in ("notes", "remedies")),
    route(
        "api:notes-detail", NOTE, body={"text": "x"}, private=True, get=INSIDE | {"key"}, patch=TEAM
    ),
    route("api:remedies-detail", REMEDY, private=True, get=INSIDE | {"key"}, patch=TEAM),
    route("api:notes-withdraw", NOTE, private=True, post=TEAM),
    route("api:remedies-withdraw", REMEDY, private=True, post=TEAM),
]
