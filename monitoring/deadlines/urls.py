from django.urls import path

from monitoring.deadlines import views

urlpatterns = [
    path("clocks/", views.index, name="deadlines"),
    path("clocks/rules/", views.rule_list, name="deadline_rules"),
    path("clocks/rules/new/", views.edit_rule, name="new_deadline_rule"),
    path("clocks/rules/<slug:key>/edit/", views.edit_rule, name="edit_deadline_rule"),
    path("clocks/start/<int:pk>/", views.mark_serious, name="mark_serious"),
    path("clocks/filings/<int:pk>/<slug:action>/", views.act_on_filing, name="filing_action"),
    path("clocks/<int:pk>/", views.detail, name="serious"),
    path("clocks/<int:pk>/report/", views.report, name="serious_report"),
    path("clocks/<int:pk>/<slug:action>/", views.act, name="serious_action"),
]
