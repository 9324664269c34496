from django.urls import path

from incidents.decisions import views

urlpatterns = [
    path("fixes/<int:pk>/<slug:action>/", views.fix, name="fix_action"),
    path("notes/<int:pk>/<slug:action>/", views.note, name="note_action"),
    path("remedies/<int:pk>/<slug:action>/", views.remedy, name="remedy_action"),
    path("contests/<int:pk>/<slug:action>/", views.contest, name="contest_action"),
]
