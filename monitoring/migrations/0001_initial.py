import django.db.models.deletion
from django.db import migrations, models

import core.clock
import core.models.audited


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("incidents", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="RuleEdit",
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
                ("key", models.CharField(max_length=40)),
                ("terms", models.JSONField()),
                ("reason", models.TextField()),
                ("made_at", models.DateTimeField(default=core.clock.now)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="SeriousMark",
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
                ("marked_at", models.DateTimeField(default=core.clock.now)),
                ("was_told", models.BooleanField(default=False)),
                ("facts", models.JSONField()),
                ("aware_at", models.DateTimeField()),
                ("risk_known_at", models.DateTimeField(null=True)),
                ("resolved_at", models.DateTimeField(null=True)),
                ("withdrawn_at", models.DateTimeField(null=True)),
                ("withdrawal_reason", models.TextField(blank=True)),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="serious_marks",
                        to="incidents.incident",
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="serious_marks",
                        to="core.organisation",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Clock",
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
                ("rule", models.CharField(max_length=40)),
                ("duty", models.CharField(max_length=40)),
                ("name", models.CharField(max_length=200)),
                ("recipient", models.CharField(max_length=300)),
                ("starts_at", models.DateTimeField()),
                ("due_at", models.DateTimeField(null=True)),
                ("applies_from", models.DateField(null=True)),
                ("filed_at", models.DateTimeField(null=True)),
                ("filing_recorded_at", models.DateTimeField(null=True)),
                ("reference", models.CharField(blank=True, max_length=200)),
                ("stopped_at", models.DateTimeField(null=True)),
                ("stop_reason", models.TextField(blank=True)),
                ("reminders", models.PositiveSmallIntegerField(default=0)),
                ("flagged_at", models.DateTimeField(null=True)),
                (
                    "mark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="clocks",
                        to="monitoring.seriousmark",
                    ),
                ),
            ],
            options={
                "ordering": [models.OrderBy(models.F("due_at"), nulls_first=True), "id"],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("mark"),
                        models.F("duty"),
                        condition=models.Q(("filed_at", None), ("stopped_at", None)),
                        name="one_clock_a_duty",
                    )
                ],
            },
        ),
    ]
