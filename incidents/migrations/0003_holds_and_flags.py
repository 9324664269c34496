import django.db.models.deletion
from django.db import migrations, models

import core.clock
import core.models.audited
from core.jobs.mending import mend_with


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0002_cache"),
        ("incidents", "0002_search"),
    ]

    operations = [
        migrations.CreateModel(
            name="ErasedWords",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sealed", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="QuoteFlag",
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
                ("model", models.CharField(max_length=60)),
                ("record_id", models.BigIntegerField()),
                ("field", models.CharField(max_length=40)),
                ("flagged_at", models.DateTimeField(default=core.clock.now)),
                ("is_kept_by_author", models.BooleanField(default=False)),
                ("passages", models.JSONField(default=list)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("model"), models.F("record_id"), models.F("field"), name="one_flag"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="HeldReport",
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
                ("hold", models.CharField(max_length=80)),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.report",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("hold"), models.F("report"), name="held_once_by_each"
                    )
                ],
            },
        ),
        mend_with("mend_holds"),
    ]
