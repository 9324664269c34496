from django.urls import path

from analytics.datasets import views

urlpatterns = [
    path("datasets/", views.index, name="datasets"),
    path("datasets/freeze/", views.freeze, name="freeze_dataset"),
    path("datasets/<int:number>/", views.detail, name="dataset"),
    path("datasets/<int:number>/package.zip", views.archive, name="dataset_package"),
    path("datasets/<int:number>/groups.csv", views.groups, name="dataset_groups"),
]
