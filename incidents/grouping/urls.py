from django.urls import path

from incidents.grouping import views

urlpatterns = [
    path("patterns/", views.pattern_list, name="patterns"),
    path("patterns/<int:pk>/", views.pattern, name="pattern"),
]
