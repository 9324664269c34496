from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.i18n import set_language

from harmtrace import reference, views

# Each has its pages in `urls`, and its API in `api`.
TOPICS = [
    "supplychain.duties",
    "supplychain.standards",
    "supplychain.landscape",
    "incidents.decisions",
    "incidents.referrals",
    "incidents.retention",
    "incidents.catalogue",
    "monitoring.signals",
    "monitoring.evaluations",
    "monitoring.deadlines",
    "analytics.dashboard",
    "analytics.explorer",
    "analytics.scorecards",
    "analytics.datasets",
    "core.imports",
    "supplychain",
    "audit",
]

api: list[URLPattern | URLResolver] = [
    path("", include("incidents.api.urls")),
    *(path("", include(f"{topic}.api")) for topic in TOPICS),
    path("schema/", views.Schema.as_view(), name="schema"),
    path("", reference.page, name="reference"),
    re_path(r"^.*/$", views.no_such_route, name="unknown"),
]

urlpatterns = [
    path("api/v1/", include((api, "api"))),  # first, so that intake tries no other route
    path("", views.home, name="home"),
    path("start/", views.start, name="start"),
    path("", include("harmtrace.operation.urls")),
    path("language/", set_language, name="set_language"),
    *(path("", include(f"{topic}.urls")) for topic in TOPICS),
    path("", include("analytics.researchers.urls")),
    path("", include("incidents.urls")),
    path("", include("core.urls")),
    path("accounts/", include("allauth.urls")),
]
