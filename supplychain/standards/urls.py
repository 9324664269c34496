from django.urls import path

from supplychain.standards import views

urlpatterns = [
    path("products/<slug:slug>/standard/", views.standard, name="standard"),
    path("products/<slug:slug>/standard/<int:version>/", views.standard, name="standard_version"),
    path("products/<slug:slug>/standard/edit/", views.state, name="standard_edit"),
    path("products/<slug:slug>/standard/propose/", views.propose, name="propose"),
    path("proposals/<int:pk>/", views.proposal, name="proposal"),
    path("proposals/<int:pk>/<slug:name>/", views.proposal_action, name="proposal_action"),
]
