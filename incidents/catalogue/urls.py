from django.urls import path, re_path

from incidents.catalogue import views

urlpatterns = [
    path("catalogue/", views.index, name="catalogue"),
    path("catalogue/export.csv", views.export, name="catalogue_export"),
    re_path(
        r"^catalogue/(?P<source>[a-z]+)/(?P<source_id>[\w.-]+)/$",
        views.entry,
        name="catalogue_entry",
    ),
]
