from tests.harmtrace.routes import EVERYONE, TEAM, route

TABLE = [
    route("organisation_profile", "acme", get=EVERYONE),
    route("registry", get=EVERYONE),
    route("deployment", "helper", get=EVERYONE),
    route("model", "@model.pk", get=EVERYONE),
    route(
        "api:deployments-list", body={"slug": "new", "deployer": "Acme"}, get=EVERYONE, post=TEAM
    ),
    route("api:deployments-detail", "helper", get=EVERYONE),
    route("api:models-list", body={"name": "acme/new"}, get=EVERYONE, post=TEAM),
    route("api:models-detail", "@model.pk", get=EVERYONE),
    route(
        "api:releases-list", body={"deployment": "helper", "version": "2"}, get=EVERYONE, post=TEAM
    ),
    route("api:releases-detail", "@release.pk", get=EVERYONE, patch=TEAM),
]
