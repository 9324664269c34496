from django.urls import path

from harmtrace.operation import views

urlpatterns = [
    path("healthz", views.health, name="health"),
    path("readyz", views.ready, name="ready"),
    path("metrics", views.prometheus, name="metrics"),
    path("jobs/", views.jobs, name="jobs"),
    path("jobs/retry/", views.retry, name="retry_jobs"),
]
