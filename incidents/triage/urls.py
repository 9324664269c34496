from django.urls import path

from incidents.triage import editing_views, queue_views, report_views, views

urlpatterns = [
    path("queue/", queue_views.queue, name="queue"),
    path("queue/bulk/", queue_views.bulk, name="bulk"),
    path("tray/", queue_views.tray, name="tray"),
    path("inbox/", queue_views.inbox, name="inbox"),
    path("incidents/<int:pk>/", views.detail, name="incident"),
    path("incidents/<int:pk>/like/", views.like, name="incident_like"),
    path("incidents/<int:pk>/<slug:action>/", views.act, name="incident_action"),
    path("reports/", report_views.find, name="search"),
    path("reports.csv", report_views.export, name="reports_export"),
    path("reports/<int:pk>/", report_views.detail, name="report"),
    path("reports/<int:pk>/files/<int:file>/", report_views.attachment, name="report_file"),
    path("reports/<int:pk>/<slug:action>/", report_views.act, name="report_action"),
    path("fixes/<int:pk>/<slug:action>/", editing_views.fix, name="fix_action"),
    path("notes/<int:pk>/<slug:action>/", editing_views.note, name="note_action"),
    path("remedies/<int:pk>/<slug:action>/", editing_views.remedy, name="remedy_action"),
    path("contests/<int:pk>/<slug:action>/", editing_views.contest, name="contest_action"),
]
