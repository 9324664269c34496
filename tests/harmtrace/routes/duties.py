"""Tiers, disclosures, standards of harm and proposals."""

from core.actors import COMMAND
from supplychain.duties import services
from supplychain.standards import proposals
from supplychain.standards.services import state_standard
from tests.harmtrace.routes import EVERYONE, INSIDE, OPERATOR, TEAM, route

SLUG, ORGANISATION, PROPOSAL = "@deployment.slug", "@organisation.slug", "@proposal.pk"
MEMBERS = TEAM | {"viewer"}
SECRETS = {
    "Auditorwords": INSIDE | {"key"},
    "Earlierwords": INSIDE | {"key"},
    "Studywords": INSIDE | {"key", "researcher"},
    "Customerwords": {"provider", "auditor", "operator"},
    "Censuswords": TEAM | {"auditor"},
    "Unscreenedwords": OPERATOR,
}
ANSWERS = {"severity": "minor", "is_unavoidable": 0, "reach": "small", "hits_disadvantaged": 0}


def furnish(world):
    on = {"actor": COMMAND, "deployment": world.deployment}
    of = {"actor": COMMAND, "subject": world.deployment}
    services.disclose(
        **of, texts={"use_cases": "Earlierwords"}, audiences={"use_cases": "auditors"}
    )
    services.disclose(
        **of,
        texts={"use_cases": "Chat", "review": "Auditorwords", "decision": "Studywords"},
        audiences={"use_cases": "public", "review": "auditors", "decision": "researchers"},
    )
    services.disclose(
        actor=COMMAND,
        subject=world.model.parent_links.get().parent.provider,
        texts={"deployers": "Customerwords"},
        audiences={"deployers": "auditors"},
    )
    services.enter_base_rates(**on, shares={"gender=woman": 0.5}, basis="Censuswords")
    state_standard(**on, affected="Its users.", clauses=["A false claim."])
    asked = {"deployment": world.deployment, "stake": "other", "wording": "An insult."}
    world.unscreened, _ = proposals.propose(**asked, reason="Unscreenedwords")
    world.proposal, _ = proposals.propose(**asked, reason="It hurts.")
    proposals.publish(actor=COMMAND, proposal=world.proposal)


def disclosures(kind, root, slug, authors):
    return [
        route("disclosures", kind, slug, get=EVERYONE),
        route("disclosures_changes", kind, slug, get=EVERYONE),
        route("disclosures_edit", kind, slug, get=authors, post=authors),
        route(f"api:{root}-disclosures", slug, get=EVERYONE, patch=authors, body={"texts": {}}),
        route(f"api:{root}-disclosures-versions", slug, get=EVERYONE),
    ]


DECISIONS = {
    "withdraw": (EVERYONE, {"code": "wrong"}),
    "publish": (OPERATOR, {}),
    "remove": (OPERATOR, {"removal": "abuse"}),
    "answer": ({"deployer"}, {"accepted": "yes", "answer": "Yes.", "answered_by": "Us"}),
    "rule": (OPERATOR, {"upheld": "no", "ruling": "No."}),
}
TABLE = [
    route("tier_rule", get=EVERYONE),
    route("tier", SLUG, get=EVERYONE),
    route("tier_action", SLUG, "assess", get=TEAM, post=TEAM),
    route("tier_action", SLUG, "overrule", get=OPERATOR, post=OPERATOR),
    route("api:tier", SLUG, get=EVERYONE, put=TEAM, body=ANSWERS),
    route("api:tier-ruling", SLUG, post=OPERATOR, body={"tier": "high", "reason": "It is."}),
    *disclosures("products", "deployment", SLUG, TEAM),
    *disclosures("providers", "organisation", "basis", {"provider", "operator"}),
    route("base_rates", SLUG, get=TEAM | {"auditor"}, private=True),
    route("base_rates_edit", SLUG, get=TEAM, post=TEAM, private=True),
    route(
        "api:base-rates",
        SLUG,
        get=TEAM | {"auditor"},
        put=TEAM,
        body={"shares": {"gender=man": 0.5}, "basis": "A survey."},
        private=True,
    ),
    route("owed", ORGANISATION, get=MEMBERS, private=True),
    route("api:owed", ORGANISATION, get=MEMBERS | {"key"}, private=True),
    route("standard", SLUG, get=EVERYONE),
    route("standard_version", SLUG, 1, get=EVERYONE),
    route("standard_edit", SLUG, get=TEAM, post=TEAM),
    route("propose", SLUG, get=EVERYONE, post=EVERYONE),
    route("api:standards", SLUG, get=EVERYONE, post=TEAM, body={"affected": "A", "clauses": ["B"]}),
    route("api:proposals-list", get=EVERYONE, post=EVERYONE),
    route("proposal_action", "@unscreened.pk", "withdraw", get=EVERYONE),
    *(
        route(name, pk, get=EVERYONE)
        for name in ("proposal", "api:proposals-detail")
        for pk in (PROPOSAL, "@unscreened.pk")
    ),
    *(
        found
        for name, (who, body) in DECISIONS.items()
        for found in (
            route("proposal_action", PROPOSAL, name, get=who, post=who, body=body),
            route(f"api:proposals-{name}", PROPOSAL, post=who, body=body),
        )
    ),
]
PAGES = {
    None: [
        "/tiers/",
        "/products/night-owl/tier/",
        "/products/hire-sift/disclosures/",
        "/products/hire-sift/disclosures/changes/",
        "/providers/fable-labs/disclosures/",
        "/products/hire-sift/standard/",
        "/products/hire-sift/standard/propose/",
        "/products/hire-sift/standard/ >> article h3 a",
    ],
    "operator@example.org": [
        "/owed/larkspur-health/",
        "/products/hire-sift/tier/assess/",
        "/products/hire-sift/disclosures/edit/",
        "/products/hire-sift/users/",
        "/products/hire-sift/users/edit/",
        "/products/hire-sift/standard/edit/",
        "/inbox/ >> a[href^='/proposals/'][href$='/publish/']",
    ],
}
