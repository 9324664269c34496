"""Referrals, upstream fixes, and the supply chain as a whole."""

from core.actors import COMMAND
from incidents.referrals import services, upstream
from supplychain.lineage import ai_models
from supplychain.models import AIModel
from tests.harmtrace.routes import (
    CALLERS,
    EVERYONE,
    INCIDENT,
    INSIDE,
    OPERATOR,
    SIGNED_IN,
    TEAM,
    route,
)

PROVIDER = {"provider"}
PARTIES = INSIDE | PROVIDER
REFERRAL, FIX = "@referral.pk", "@upstream_fix.pk"
ACTIONS = {"answer": PROVIDER, "fix": PROVIDER, "rule": OPERATOR, "withdraw": TEAM}
ANSWER = {"answer": "accepted", "cause": "model"}
NEW_FIX = {"affected": ["basis/one"], "fixed_model": "basis/3", "title": "x", "description": "x"}
SECRETS = {
    # Its reporter shares it with providers too, and its incident is referred.
    "Sharedwords": PARTIES | {"key", "researcher"},
    "Referralwords": PARTIES | {"key"},
    "Operatorswords": PROVIDER | OPERATOR,
    "Disputewords": {"rival", "provider", "operator"},
}
PAGES = {
    "provider@example.org": [
        "/referrals/",
        "/referrals/ >> .items .title",
        "/referrals/ >> main .button",
    ],
    "larkspur@example.org": ["/referrals/?view=accepted >> .items .title"],
    "operator@example.org": ["/patterns/ >> .items .title"],
    None: ["/supply-chain/", "/upstream-fixes/", "/upstream-fixes/1/"],
}


def furnish(world):
    people, base = world.people, AIModel.objects.get(name="basis/one")
    world.maker = base.provider
    world.referral = services.refer(
        actor=people["deployer"], incident=world.incident, model=base, note="Referralwords"
    )
    [world.rivals_referral] = services.refer_pattern(
        actor=people["operator"], pattern=world.pattern, model=base, note="Operatorswords"
    )
    services.answer_referrals(
        actor=people["provider"],
        referrals=[world.rivals_referral],
        answer="disputed",
        cause="use",
        reason="Disputewords",
    )
    ai_models.add_model(actor=COMMAND, name="basis/two")
    world.upstream_fix = upstream.announce(
        actor=people["provider"],
        affected=[base],
        fixed_model="basis/two",
        title="It forgets",
        description="It remembers now.",
    )


TABLE = [
    *(route(name, get=EVERYONE) for name in ("landscape", "landscape_export", "upstream_fixes")),
    route("upstream_fix", FIX, get=EVERYONE),
    route("referrals", query="?view=all", get=SIGNED_IN),
    route("referral", REFERRAL, get=PARTIES, private=True),
    route("referral", "@rivals_referral.pk", get={"rival", "provider", "operator"}, private=True),
    *(
        route("referral_action", REFERRAL, action, get=who, post=who)
        for action, who in ACTIONS.items()
    ),
    route("referral_document", REFERRAL, post=OPERATOR),
    *(route(name, INCIDENT, get=TEAM, post=TEAM) for name in ("refer_incident", "take_up_fix")),
    route("refer_pattern", "@pattern.pk", get=TEAM | {"rival"}, post=TEAM | {"rival"}),
    route("announce_fix", "@maker.pk", get=PROVIDER, post=PROVIDER),
    # The API
    route("api:concentration", get=EVERYONE),
    route(
        "api:referrals-list",
        body={"incident": "@published.pk", "model": "basis/one"},
        get=CALLERS,
        post=TEAM,
    ),
    *(
        route(f"api:referrals-{name}", REFERRAL, get=PARTIES | {"key"}, private=True)
        for name in ("detail", "reports")
    ),
    route("api:referrals-answer", REFERRAL, body=ANSWER, post=PROVIDER),
    route("api:referrals-fix", REFERRAL, body={"upstream_fix": FIX}, post=PROVIDER),
    route("api:referrals-rule", REFERRAL, body={"cause": "use", "ruling": "x"}, post=OPERATOR),
    route("api:referrals-withdraw", REFERRAL, post=TEAM),
    route("api:referrals-document", REFERRAL, post=OPERATOR),
    route("api:upstream-fixes-list", body=NEW_FIX, get=EVERYONE, post=PROVIDER),
    *(route(f"api:upstream-fixes-{name}", FIX, get=EVERYONE) for name in ("detail", "adoption")),
    route("api:upstream-fixes-take-up", FIX, body={"incident": INCIDENT}, post=TEAM),
]
