from django.urls import path

from analytics.dashboard import views

urlpatterns = [path("dashboard/", views.dashboard, name="dashboard")]
