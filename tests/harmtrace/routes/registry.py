from tests import build
from tests.harmtrace.routes import EVERYONE, OPERATOR, TEAM, route

SIDES = TEAM | {"provider"}  # of the link from acme/tuned to basis/one
KEEPERS = SIDES | {"rival"}
LINEAGE, USE, RELEASE = "@lineage.pk", "@use.pk", "@release.pk"
WHY, OTHER = {"reason": "Because."}, {"other": "double"}


def furnish(world):
    world.lineage, world.use = world.model.parent_links.get(), world.release.uses.get()
    build.organisation("Double")


def form(name, *arguments, who=TEAM):
    return route(name, *arguments, get=who, post=who)


TABLE = [
    *(route(name, get=EVERYONE) for name in ("registry", "ai_models", "profiles", "links")),
    route("organisation_profile", "acme", get=EVERYONE),
    route("deployment", "helper", get=EVERYONE),
    route("release", RELEASE, get=EVERYONE),
    route("model", "@model.pk", get=EVERYONE),
    route("link", "lineage", LINEAGE, get=EVERYONE),
    route("link", "use", USE, get=EVERYONE),
    route("doubts", get=OPERATOR),
    *(form("registry_action", name, who=OPERATOR) for name in ("organisation", "import")),
    *(form("profile_action", "acme", name) for name in ("product", "model", "import", "name")),
    *(form("profile_action", "acme", name, who=OPERATOR) for name in ("alias", "merge", "apart")),
    *(form("deployment_action", "helper", name) for name in ("describe", "release")),
    *(form("release_action", RELEASE, name) for name in ("dates", "model")),
    *(form("release_action", RELEASE, n) for n in ("version", "change", "models", "withdraw")),
    *(form("model_action", "@model.pk", name) for name in ("name", "withdraw")),
    form("model_action", "@model.pk", "lineage"),
    *(form("link_action", "lineage", LINEAGE, name, who=SIDES) for name in ("confirm", "dispute")),
    form("link_action", "lineage", LINEAGE, "remove"),
    form("link_action", "use", USE, "describe"),
    route("api:organisations-list", body={"name": "New"}, get=EVERYONE, post=OPERATOR),
    route("api:organisations-detail", "acme", body={"name": "ACME"}, get=EVERYONE, patch=TEAM),
    route("api:organisations-alias", "acme", body={"name": "Apex"}, post=OPERATOR),
    route("api:organisations-merge", "acme", body=OTHER, post=OPERATOR),
    route("api:organisations-keep-apart", "acme", body=OTHER, post=OPERATOR),
    route("api:organisations-doubts", get=OPERATOR),
    route(
        "api:deployments-list", body={"slug": "new", "deployer": "Acme"}, get=EVERYONE, post=TEAM
    ),
    route("api:deployments-detail", "helper", get=EVERYONE, patch=TEAM),
    route("api:models-list", body={"name": "acme/new"}, get=EVERYONE, post=TEAM),
    route("api:models-detail", "@model.pk", body={"name": "acme/tuned"}, get=EVERYONE, patch=TEAM),
    route("api:models-withdraw", "@model.pk", body=WHY, post=TEAM),
    route("api:releases-withdraw", RELEASE, body=WHY, post=TEAM),
    route("api:models-import", post=KEEPERS),
    route(
        "api:releases-list", body={"deployment": "helper", "version": "2"}, get=EVERYONE, post=TEAM
    ),
    route("api:releases-detail", RELEASE, get=EVERYONE, patch=TEAM),
    route("api:lineage-list", get=EVERYONE),
    route("api:lineage-detail", LINEAGE, get=EVERYONE),
    *(
        route(f"api:lineage-{name}", LINEAGE, body=WHY, post=SIDES)
        for name in ("confirm", "dispute")
    ),
    route("api:lineage-remove", LINEAGE, body=WHY, post=TEAM),
    route("api:uses-list", body={"release": RELEASE, "model": "a/b"}, get=EVERYONE, post=TEAM),
    route("api:uses-detail", USE, body={"host": "Cloud"}, get=EVERYONE, patch=TEAM),
    *(
        route(f"api:uses-{name}", USE, body=WHY, post=TEAM)
        for name in ("confirm", "dispute", "remove")
    ),
]

PAGES = {
    None: [
        "/products/",
        "/models/",
        "/profiles/",
        "/links/",
        "/profiles/inkwell-learning/",
        "/products/study-pal/ >> a[href^='/releases/']",
        "/links/?standing=disputed >> .items .title",
    ],
    "operator@example.org": [
        "/registry/doubts/",
        "/registry/edit/import/",
        "/profiles/marrow-bank/edit/model/",
        "/products/penny/edit/release/",
        "/links/use/1/describe/",
    ],
}
