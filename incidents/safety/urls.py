from django.urls import path

from incidents.safety import views

urlpatterns = [
    path("safety/", views.index, name="safety"),
    path("safety/add/<int:pk>/", views.add, name="safety_add"),
    path("safety/<int:pk>/<slug:action>/", views.act, name="safety_action"),
]
