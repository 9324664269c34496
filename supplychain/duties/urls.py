from django.urls import path, re_path

from supplychain.duties import views

DISCLOSURES = r"^(?P<kind>products|providers)/(?P<slug>[-\w]+)/disclosures/"

urlpatterns = [
    path("tiers/", views.rule, name="tier_rule"),
    path("products/<slug:slug>/tier/", views.tier, name="tier"),
    path("products/<slug:slug>/tier/<slug:name>/", views.tier_action, name="tier_action"),
    re_path(f"{DISCLOSURES}$", views.disclosed, name="disclosures"),
    re_path(f"{DISCLOSURES}changes/$", views.changes, name="disclosures_changes"),
    re_path(f"{DISCLOSURES}edit/$", views.disclose, name="disclosures_edit"),
    path("products/<slug:slug>/users/", views.base_rates, name="base_rates"),
    path("products/<slug:slug>/users/edit/", views.enter_base_rates, name="base_rates_edit"),
    path("owed/<slug:slug>/", views.still_owed, name="owed"),
]
