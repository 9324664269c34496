from django.urls import path

from incidents.publishing import views

urlpatterns = [
    path("published/", views.published, name="published"),
    path("published.csv", views.export, name="published_export"),
    path("published/<int:pk>/", views.incident, name="published_incident"),
]
