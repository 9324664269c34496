from analytics.datasets.services import freeze
from analytics.explorer.answers import VIEWS
from analytics.researchers.services import apply
from core.actors import COMMAND
from tests import build
from tests.harmtrace.routes import EVERYONE, OPERATOR, SIGNED_IN, route

RESEARCH = {"researcher", "operator"}
SECRETS = {"Purposewords": OPERATOR}
PAGES = {
    None: [
        "/research/",
        "/scorecards/",
        "/scorecards/larkspur-health/",
        "/scorecards/about/method/",
    ],
    "researcher@example.org": [
        "/explore/harms/",
        "/explore/list/",
        "/explore/map/",
        "/datasets/",
        "/datasets/1/",
    ],
}


def furnish(world):
    applicant = build.person("applicant")
    world.application = apply(actor=applicant, affiliation="A college", purpose="Purposewords")
    world.researcher = world.people["researcher"].user
    freeze(actor=COMMAND)


TABLE = [
    *(
        route(name, get=EVERYONE)
        for name in ("explore", "research_access", "scorecards", "scoring", "datasets")
    ),
    *(route("api:explore", view, get=EVERYONE) for view in VIEWS),
    *(route(name, "map", get=EVERYONE) for name in ("explore_view", "explore_table")),
    *(route("research_action", action, get=SIGNED_IN) for action in ("apply", "key")),
    route("research_action", "key", post=RESEARCH),
    *(
        route(
            "application_action", "@application.pk", verb, private=True, get=OPERATOR, post=OPERATOR
        )
        for verb in ("approve", "decline")
    ),
    route("end_research_access", "@researcher.pk", private=True, get=OPERATOR, post=OPERATOR),
    *(
        route(name, "acme", get=EVERYONE)
        for name in ("scorecard", "scorecard_table", "api:scorecard")
    ),
    route("scorecard_reply", "acme", get={"deployer"}, post={"deployer"}),
    route("freeze_dataset", get=OPERATOR, post=OPERATOR),
    *(route(name, 1, get=EVERYONE) for name in ("dataset", "api:datasets-detail")),
    route("api:datasets-list", get=EVERYONE),
    *(route(name, 1, get=RESEARCH) for name in ("dataset_package", "api:datasets-package")),
    route("dataset_groups", 1, get=RESEARCH | {"auditor"}),
]
