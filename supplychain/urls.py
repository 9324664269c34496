from django.urls import path

from supplychain import views

urlpatterns = [
    path("products/", views.registry, name="registry"),
    path("products/<slug:slug>/", views.deployment, name="deployment"),
    path("models/<int:pk>/", views.model, name="model"),
    path("profiles/<slug:slug>/", views.profile, name="organisation_profile"),
]
