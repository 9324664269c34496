from django.urls import path, register_converter
from django.urls.converters import StringConverter

from supplychain.registry import (
    editing_views,
    views,
)


class LinkKind(StringConverter):
    regex = "lineage|use"


register_converter(LinkKind, "link")

urlpatterns = [
    path("products/", views.registry, name="registry"),
    path("products/<slug:slug>/", views.deployment, name="deployment"),
    path(
        "products/<slug:slug>/edit/<slug:action>/",
        editing_views.deployment,
        name="deployment_action",
    ),
    path("releases/<int:pk>/", views.release, name="release"),
    path("releases/<int:pk>/edit/<slug:action>/", editing_views.release, name="release_action"),
    path("models/", views.ai_models, name="ai_models"),
    path("models/<int:pk>/", views.model, name="model"),
    path("models/<int:pk>/edit/<slug:action>/", editing_views.model, name="model_action"),
    path("links/", views.link_list, name="links"),
    path("links/<link:kind>/<int:pk>/", views.link, name="link"),
    path("links/<link:kind>/<int:pk>/<slug:action>/", editing_views.link, name="link_action"),
    path("profiles/", views.organisations, name="profiles"),
    path("profiles/<slug:slug>/", views.profile, name="organisation_profile"),
    path(
        "profiles/<slug:slug>/edit/<slug:action>/",
        editing_views.organisation,
        name="profile_action",
    ),
    path("registry/doubts/", editing_views.doubts, name="doubts"),
    path("registry/edit/<slug:action>/", editing_views.site, name="registry_action"),
]
