from django.urls import path

from analytics.researchers import views

urlpatterns = [
    path("research/", views.access, name="research_access"),
    path("research/<slug:action>/", views.act, name="research_action"),
    path("research/applications/<int:pk>/<slug:action>/", views.rule, name="application_action"),
    path("research/researchers/<int:pk>/end/", views.end_access, name="end_research_access"),
]
