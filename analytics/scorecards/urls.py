from django.urls import path

from analytics.scorecards import views

urlpatterns = [
    path("scorecards/", views.index, name="scorecards"),
    path("scorecards/about/method/", views.method, name="scoring"),
    path("scorecards/<slug:slug>/", views.detail, name="scorecard"),
    path("scorecards/<slug:slug>.csv", views.table, name="scorecard_table"),
    path("scorecards/<slug:slug>/reply/", views.reply, name="scorecard_reply"),
]
