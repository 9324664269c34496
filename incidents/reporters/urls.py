from django.urls import path

from incidents.reporters import views

urlpatterns = [
    path("receipt/", views.enter, name="receipt"),
    path("receipt/leave/", views.leave, name="leave"),
    path("receipt/lost/", views.lost, name="lost_receipt"),
    path("receipt/confirm/<str:token>/", views.confirm_address, name="confirm_address"),
    path("receipt/recover/<str:token>/", views.recover, name="recover_receipt"),
    path("receipt/<int:pk>/", views.follow, name="story"),
    path("receipt/<int:pk>/receipt.txt", views.receipt_file, name="receipt_file"),
    path("receipt/<int:pk>/report.zip", views.export, name="story_export"),
    path("receipt/<int:pk>/files/<int:file>/", views.attachment, name="story_file"),
    path("receipt/<int:pk>/<slug:action>/", views.act, name="story_action"),
]
