from django.db import migrations

from core.jobs.mending import mend_with


class Migration(migrations.Migration):
    """0.1.0 left incidents and fixes with people who had been removed from their team."""

    dependencies = [("core", "0003_submissions")]
    operations = [mend_with("mend_assignments")]
