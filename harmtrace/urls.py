from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.i18n import set_language

from analytics import views as analytics
from audit import views as audit
from harmtrace import reference, views

api: list[URLPattern | URLResolver] = [
    path("", include("incidents.api.urls")),
    path("", include("supplychain.api")),
    path("dashboard/", analytics.Dashboard.as_view(), name="dashboard"),
    path("log/", audit.Log.as_view(), name="log"),
    path("schema/", views.Schema.as_view(), name="schema"),
    path("", reference.page, name="reference"),
    re_path(r"^.*/$", views.no_such_route, name="unknown"),
]

urlpatterns = [
    path("", views.home, name="home"),
    path("start/", views.start, name="start"),
    path("healthz", views.health, name="health"),
    path("language/", set_language, name="set_language"),
    path("", include("incidents.urls")),
    path("", include("supplychain.urls")),
    path("", include("core.urls")),
    path("dashboard/", analytics.dashboard, name="dashboard"),
    path("log/", audit.log, name="log"),
    path("accounts/", include("allauth.urls")),
    path("api/v1/", include((api, "api"))),
]
