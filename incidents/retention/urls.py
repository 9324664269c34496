from django.urls import path

from incidents.retention import views

urlpatterns = [
    path("keeping/", views.index, name="keeping"),
    path("keeping/erasures.txt", views.erasure_list, name="erasure_list"),
    path("keeping/flags/", views.flagged, name="flags"),
    path("keeping/flags/<int:pk>/<slug:action>/", views.decide, name="flag_action"),
    path("keeping/holds/", views.holds, name="holds"),
    path("keeping/holds/new/", views.hold_deployment, name="hold_deployment"),
    path("keeping/holds/<int:pk>/lift/", views.lift, name="lift_hold"),
    path("keeping/reports/<int:pk>/<slug:action>/", views.act, name="keeping_action"),
]
