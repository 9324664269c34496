from django.urls import path

from incidents.referrals import forms, views

urlpatterns = [
    path("referrals/", views.index, name="referrals"),
    path("referrals/<int:pk>/", views.detail, name="referral"),
    path("referrals/<int:pk>/document/", views.export, name="referral_document"),
    path("referrals/<int:pk>/<slug:action>/", views.act, name="referral_action"),
    path(
        "incidents/<int:pk>/refer/",
        views.for_incident,
        {"form": forms.ReferIncident},
        name="refer_incident",
    ),
    path(
        "incidents/<int:pk>/upstream-fix/",
        views.for_incident,
        {"form": forms.TakeUp},
        name="take_up_fix",
    ),
    path("patterns/<int:pk>/refer/", views.refer_pattern, name="refer_pattern"),
    path("upstream-fixes/", views.fix_list, name="upstream_fixes"),
    path("upstream-fixes/<int:pk>/", views.fix, name="upstream_fix"),
    path("upstream-fixes/new/<int:pk>/", views.announce, name="announce_fix"),
]
