import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import core.models.audited


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("supplychain", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Grant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "salt",
                    models.CharField(
                        default=core.models.audited.new_salt, editable=False, max_length=32
                    ),
                ),
                ("until", models.DateField()),
                (
                    "auditor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="grants",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "deployment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="grants",
                        to="supplychain.deployment",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
