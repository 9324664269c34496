from django.urls import path

from audit import views

urlpatterns = [path("log/", views.Log.as_view(), name="log")]
