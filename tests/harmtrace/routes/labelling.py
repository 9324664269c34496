"""Kinds and themes: a product's page, corrections, and a deployer's own themes."""

from core.actors import COMMAND
from incidents.labelling import services
from tests.harmtrace.routes import CALLERS, INSIDE, SIGNED_IN, TEAM, route

SECRETS = {"Themewords": INSIDE | {"key"}}
PAGES = {
    "operator@example.org": [
        "/themes/?deployment=penny",
        "/themes/add/penny/",
        "/themes/set/?incidents=1",
    ]
}


def furnish(world):
    world.own_theme = services.add_theme(
        actor=COMMAND, deployment=world.deployment, kind="ai", title="Themewords", examples="Odd."
    )


TABLE = [
    route("themes", get=SIGNED_IN),
    route("themes_ticked", post=SIGNED_IN),
    route("set_themes", query="?incidents={world.incident.pk}", get=TEAM, post=TEAM),
    route("add_theme", "@deployment.slug", private=True, get=TEAM, post=TEAM),
    *(
        route("theme_action", "@own_theme.pk", action, private=True, get=TEAM, post=TEAM)
        for action in ("edit", "retire", "restore")
    ),
    route(
        "api:themes",
        body={"deployment": "@deployment.slug", "kind": "ai", "title": "New", "examples": ["Odd."]},
        get=CALLERS,
        post=TEAM,
    ),
    route("api:theme", "@own_theme.theme_id", private=True, patch=TEAM),
    route("api:labels", body={"incidents": ["@incident.pk"], "kind": "ai"}, post=TEAM),
]
