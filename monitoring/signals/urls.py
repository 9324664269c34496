from django.urls import path

from monitoring.signals import views

urlpatterns = [
    path("signals/", views.index, name="signals"),
    path("signals/<int:pk>/", views.detail, name="signal"),
    path("signals/<int:pk>/<slug:name>/", views.act, name="signal_action"),
    path("signals/deployments/", views.deployments, name="monitoring"),
    path("signals/deployments/<slug:slug>/", views.of_deployment, name="deployment_monitoring"),
    path("signals/incidents/<int:pk>/", views.of_incident, name="incident_monitoring"),
]
