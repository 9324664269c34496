from django.urls import path

from audit import views
from audit.findings import views as findings
from audit.grants import views as grants

urlpatterns = [
    path("log/", views.log, name="log"),
    path("audit/grants/", grants.index, name="grants"),
    path("audit/grants/new/", grants.give, name="give_grant"),
    path("audit/grants/<int:pk>/", grants.detail, name="grant"),
    path("audit/grants/<int:pk>/revoke/", grants.revoke, name="revoke_grant"),
    path("audit/grants/<int:pk>/finding/", findings.publish, name="publish_finding"),
    path("findings/", findings.index, name="findings"),
    path("findings/<int:pk>/", findings.detail, name="finding"),
    path("findings/<int:pk>/<slug:action>/", findings.act, name="finding_action"),
]
