from django.urls import path

from core.imports import views

urlpatterns = [
    path("imports/", views.index, name="imports"),
    path("imports/new/<slug:name>/", views.send, name="upload_new"),
    path("imports/<int:pk>/", views.detail, name="upload"),
    path("imports/<int:pk>/discard/", views.discard, name="upload_discard"),
    path("imports/<int:pk>/rejected.csv", views.rejected, name="upload_rejected"),
]
