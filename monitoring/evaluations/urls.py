from django.urls import path, re_path

from monitoring.evaluations import views
from monitoring.evaluations.retests import views as retests

SUBJECT = r"^evaluations/(?P<kind>model|release)/(?P<pk>[0-9]{1,18})/"

urlpatterns = [
    path("evaluations/", views.index, name="evaluations"),
    path("evaluations/example.csv", views.example_table, name="evaluation_example"),
    re_path(f"{SUBJECT}$", views.register, name="evaluation_grid"),
    re_path(rf"{SUBJECT}(?P<action>\w+)/$", views.add, name="evaluation_add"),
    path("evaluations/<int:pk>/", views.detail, name="evaluation"),
    path("evaluations/<int:pk>/compare/", views.compare, name="evaluation_compare"),
    path("evaluations/<int:pk>/export.<slug:suffix>", views.export_file, name="evaluation_export"),
    path("evaluations/<int:pk>/<slug:action>/", views.change, name="evaluation_action"),
    path("evaluations/protocols/<int:pk>/", views.protocol, name="protocol"),
    path(
        "evaluations/protocols/<int:pk>/publish/", views.publish_protocol, name="protocol_publish"
    ),
    path("retests/<int:pk>/", retests.index, name="retests"),
    path("retests/<int:pk>/cases.jsonl", retests.export, name="retest_cases"),
    path("retests/<int:pk>/upload/", retests.upload, name="retest_upload"),
]
