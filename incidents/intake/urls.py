from django.urls import path

from incidents.intake import views

urlpatterns = [
    path("report/", views.report, name="report_form"),
]
