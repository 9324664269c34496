from django.urls import path, register_converter
from django.urls.converters import StringConverter

from supplychain.views import editing, pages, panels  # noqa: F401


class LinkKind(StringConverter):
    regex = "lineage|use"


register_converter(LinkKind, "link")

urlpatterns = [
    path("products/", pages.registry, name="registry"),
    path("products/<slug:slug>/", pages.deployment, name="deployment"),
    path("products/<slug:slug>/edit/<slug:action>/", editing.deployment, name="deployment_action"),
    path("releases/<int:pk>/", pages.release, name="release"),
    path("releases/<int:pk>/edit/<slug:action>/", editing.release, name="release_action"),
    path("models/", pages.ai_models, name="ai_models"),
    path("models/<int:pk>/", pages.model, name="model"),
    path("models/<int:pk>/edit/<slug:action>/", editing.model, name="model_action"),
    path("links/", pages.link_list, name="links"),
    path("links/<link:kind>/<int:pk>/", pages.link, name="link"),
    path("links/<link:kind>/<int:pk>/<slug:action>/", editing.link, name="link_action"),
    path("profiles/", pages.organisations, name="profiles"),
    path("profiles/<slug:slug>/", pages.profile, name="organisation_profile"),
    path("profiles/<slug:slug>/edit/<slug:action>/", editing.organisation, name="profile_action"),
    path("registry/doubts/", editing.doubts, name="doubts"),
    path("registry/edit/<slug:action>/", editing.site, name="registry_action"),
]
