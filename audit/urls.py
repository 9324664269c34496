from django.urls import path

from audit import views

urlpatterns = [path("log/", views.log, name="log")]
