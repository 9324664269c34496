from django.urls import path

from supplychain.landscape import views

urlpatterns = [
    path("supply-chain/", views.page, name="landscape"),
    path("supply-chain.csv", views.table, name="landscape_export"),
]
