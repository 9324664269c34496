"""Who may use each route. `None` leaves that to django-allauth; the route must still not leak.

Each module here has the `TABLE` of one topic. It may have `furnish(world)`, which adds the records
that its routes need, and `SECRETS`: words planted in them, and the only roles ever shown each.
`PAGES` lists, by account, the demo's pages that axe-core checks. ` >> ` follows a link.
"""

from dataclasses import dataclass, field
from operator import attrgetter

STRANGERS = {"rival", "provider", "former auditor"}
TEAM = {"deployer", "operator"}
INSIDE = TEAM | {"viewer", "auditor"}
SIGNED_IN = INSIDE | STRANGERS | {"researcher"}
CALLERS = SIGNED_IN | {"key"}
EVERYONE = sorted(CALLERS | {"public", "reporter"})
REPORTER, OPERATOR = {"reporter"}, {"operator"}
INCIDENT, REPORT = "@incident.pk", "@report.pk"
PRIVATE = [
    f"@{part}.pk"
    for part in (
        "incident",
        "report",
        "shared",
        "fix",
        "correction",
        "organisation",
        "member",
        "invitation",
        "key",
        "webhook",
        "claim",
    )
]


@dataclass
class Route:
    name: str
    methods: dict
    arguments: tuple = ()  # "@report.pk" stands for that attribute of the world
    query: str = ""
    body: dict = field(default_factory=dict)
    is_private: bool = False  # strangers must get a 404, which does not admit that it exists

    def resolve(self, world):
        return [_value(argument, world) for argument in self.arguments]

    def request(self, client, method, url, world):
        options = {"content_type": "application/json"} if self.name.startswith("api:") else {}
        body = {name: _value(value, world) for name, value in self.body.items()}
        return client.get(url) if method == "get" else getattr(client, method)(url, body, **options)


def _value(given, world):
    if isinstance(given, list):
        return [_value(item, world) for item in given]
    return attrgetter(given[1:])(world) if str(given).startswith("@") else given


def route(name, *arguments, query="", body=None, private=None, **methods):
    if private is None:
        private = any(argument in PRIVATE for argument in arguments)
        private &= "story" not in name and "receipt" not in name
    return Route(name, methods, arguments, query, body or {}, private)
