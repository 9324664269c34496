from django.urls import path

from incidents.views import incident, public, queue, receipt, reporting, reports

urlpatterns = [
    path("report/", reporting.report, name="report_form"),
    path("receipt/", receipt.enter, name="receipt"),
    path("receipt/leave/", receipt.leave, name="leave"),
    path("receipt/lost/", receipt.lost, name="lost_receipt"),
    path("receipt/confirm/<str:token>/", receipt.confirm_address, name="confirm_address"),
    path("receipt/recover/<str:token>/", receipt.recover, name="recover_receipt"),
    path("receipt/<int:pk>/", receipt.follow, name="story"),
    path("receipt/<int:pk>/receipt.txt", receipt.receipt_file, name="receipt_file"),
    path("receipt/<int:pk>/report.zip", receipt.export, name="story_export"),
    path("receipt/<int:pk>/files/<int:file>/", receipt.attachment, name="story_file"),
    path("receipt/<int:pk>/<slug:action>/", receipt.act, name="story_action"),
    path("published/", public.published, name="published"),
    path("published.csv", public.export, name="published_export"),
    path("published/<int:pk>/", public.incident, name="published_incident"),
    path("queue/", queue.queue, name="queue"),
    path("queue/bulk/", queue.bulk, name="bulk"),
    path("tray/", queue.tray, name="tray"),
    path("inbox/", queue.inbox, name="inbox"),
    path("incidents/<int:pk>/", incident.detail, name="incident"),
    path("incidents/<int:pk>/like/", incident.like, name="incident_like"),
    path("incidents/<int:pk>/<slug:action>/", incident.act, name="incident_action"),
    path("patterns/", incident.pattern_list, name="patterns"),
    path("patterns/<int:pk>/", incident.pattern, name="pattern"),
    path("reports/", reports.find, name="search"),
    path("reports.csv", reports.export, name="reports_export"),
    path("reports/<int:pk>/", reports.detail, name="report"),
    path("reports/<int:pk>/files/<int:file>/", reports.attachment, name="report_file"),
    path("reports/<int:pk>/<slug:action>/", reports.act, name="report_action"),
]
