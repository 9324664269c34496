from django.urls import path

from core.organisations import views

urlpatterns = [
    path("organisations/", views.index, name="organisations"),
    path("organisations/claim/", views.claim, name="claim"),
    path("organisations/claims/<int:pk>/<slug:action>/", views.rule, name="claim_action"),
    path("organisations/<int:pk>/", views.detail, name="organisation"),
    path("organisations/<int:pk>/<slug:action>/", views.act, name="organisation_action"),
    path("organisations/webhooks/<int:pk>/", views.webhook, name="webhook"),
    *(
        path(
            f"organisations/{part}s/<int:pk>/<slug:action>/",
            views.act_on_part,
            {"part": part},
            name=f"{part}_action",
        )
        for part in views.PARTS
    ),
    path("join/<str:token>/", views.invitation, name="invitation"),
    path("accounts/notifications/", views.notifications, name="notifications"),
]
