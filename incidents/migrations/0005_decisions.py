"""Keep decisions by report, and let fixes, notes, remedies and rulings be corrected."""

import django.db.models.deletion
from django.db import migrations, models

import core.models.audited

LEVEL_STEP = 10_000_000


def keep_levels(apps, schema_editor):
    incidents = apps.get_model("incidents", "Incident").objects.using(
        schema_editor.connection.alias
    )
    for level in (2, 3, 4):
        incidents.filter(priority__gte=level * LEVEL_STEP).update(reported_level=level)


class Migration(migrations.Migration):
    dependencies = [
        ("incidents", "0004_later_masking"),
        ("supplychain", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ReportReview",
            fields=[
                (
                    "report",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="review",
                        serialize=False,
                        to="incidents.report",
                    ),
                ),
                (
                    "severity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Moderate"), (3, "Serious"), (4, "Critical")],
                        null=True,
                    ),
                ),
                ("rated_gravity", models.PositiveSmallIntegerField(default=0)),
                ("added_gravity", models.PositiveSmallIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="fix",
            name="withdrawn_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="incident",
            name="reported_level",
            field=models.PositiveSmallIntegerField(
                choices=[(1, "Low"), (2, "Moderate"), (3, "Serious"), (4, "Critical")], default=1
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="gravity",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.CreateModel(
            name="FormerText",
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
                ("text", models.TextField(blank=True)),
                (
                    "deployment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.deployment",
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="former_texts",
                        to="incidents.report",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.RunPython(keep_levels, migrations.RunPython.noop),
    ]
