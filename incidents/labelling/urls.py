from django.urls import path

from incidents.labelling import views

urlpatterns = [
    path("themes/", views.themes, name="themes"),
    path("themes/ticked/", views.ticked, name="themes_ticked"),
    path("themes/set/", views.set_themes, name="set_themes"),
    path("themes/add/<slug:slug>/", views.add_theme, name="add_theme"),
    path("themes/<int:pk>/<slug:action>/", views.act, name="theme_action"),
]
