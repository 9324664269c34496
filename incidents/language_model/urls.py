from django.urls import path

from incidents.language_model import views

urlpatterns = [
    path("language-model/", views.status, name="language_model"),
    path("language-model/try/", views.try_again, name="try_language_model"),
    path("proposed-merges/<int:pk>/accept/", views.answer, {"is_accepted": True}, "accept_merge"),
    path(
        "proposed-merges/<int:pk>/decline/", views.answer, {"is_accepted": False}, "decline_merge"
    ),
]
