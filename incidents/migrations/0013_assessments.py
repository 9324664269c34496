import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("incidents", "0012_trace_reports"),
    ]

    operations = [
        migrations.CreateModel(
            name="ReportAssessment",
            fields=[
                (
                    "report",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="assessment",
                        serialize=False,
                        to="incidents.report",
                    ),
                ),
                ("reader", models.CharField(max_length=40)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("ai", "What the AI said, did or decided"),
                            ("service", "The service, such as billing, signing in or crashes"),
                            ("none", "No problem stated"),
                        ],
                        max_length=7,
                    ),
                ),
                ("theme", models.CharField(blank=True, max_length=60)),
                ("themes", models.JSONField(default=list)),
                (
                    "judge",
                    models.CharField(
                        choices=[
                            ("encoder", "The built-in model"),
                            ("language_model", "A language model"),
                            ("person", "A person"),
                        ],
                        default="encoder",
                        max_length=14,
                    ),
                ),
                ("problem_at", models.JSONField(default=list)),
                ("says_nothing", models.BooleanField(default=False)),
                ("urgency", models.FloatField(default=0)),
                ("is_urgent", models.BooleanField(default=False)),
                ("flags", models.JSONField(default=list)),
                ("danger_at", models.JSONField(default=list)),
            ],
        ),
    ]
