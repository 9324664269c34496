from django.urls import path

from analytics.explorer import views

urlpatterns = [
    path("explore/", views.explore, name="explore"),
    path("explore/<slug:name>/", views.explore, name="explore_view"),
    path("explore/<slug:name>.csv", views.table, name="explore_table"),
]
