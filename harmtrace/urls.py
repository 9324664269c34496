from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.i18n import set_language

from harmtrace import reference, views

# Each has its pages in `urls`, and its API in `api`. Intake is first, so that it tries no other.
TOPICS = [
    "incidents.intake",
    "supplychain.duties",
    "supplychain.standards",
    "supplychain.landscape",
    "incidents.referrals",
    "incidents.catalogue",
    "monitoring.signals",
    "monitoring.evaluations",
    "monitoring.deadlines",
    "analytics.dashboard",
    "analytics.explorer",
    "analytics.scorecards",
    "analytics.datasets",
    "core.imports",
    "supplychain.registry",
    "audit",
    "incidents.reporters",
    "incidents.publishing",
    "incidents.grouping",
    "incidents.safety",
    "incidents.labelling",
    "incidents.triage",
]
PAGES_ONLY = [
    "incidents.language_model",
    "incidents.retention",
    "analytics.researchers",
    "core.organisations",
]
API_ONLY = ["incidents.fixes"]

api: list[URLPattern | URLResolver] = [
    *(path("", include(f"{topic}.api")) for topic in TOPICS + API_ONLY),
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
    *(path("", include(f"{topic}.urls")) for topic in TOPICS + PAGES_ONLY),
    path("accounts/", include("allauth.urls")),
]
