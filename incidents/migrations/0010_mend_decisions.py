"""Owe the job that brings back the decisions that 0.1.0 lost."""

from django.db import migrations

from core.jobs.mending import mend_with


class Migration(migrations.Migration):
    dependencies = [("core", "0002_cache"), ("incidents", "0009_search_and_pdfs")]

    operations = [mend_with("mend_decisions")]
