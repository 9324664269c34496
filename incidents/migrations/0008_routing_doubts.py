import django.db.models.deletion
from django.db import migrations, models

from core.jobs.mending import mend_with


class Migration(migrations.Migration):
    dependencies = [
        ("incidents", "0007_erasures"),
        ("supplychain", "0002_model_changes"),
    ]

    operations = [
        migrations.CreateModel(
            name="RoutingDoubt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("copied", "Its public name is what the reporter typed."),
                            ("name", "Its public name may have been taken from the report."),
                            (
                                "replaced",
                                "Its public name held the reporter's own words, and was replaced.",
                            ),
                            (
                                "misfiled",
                                "The report names another product, which had the same slug.",
                            ),
                        ],
                        max_length=10,
                    ),
                ),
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
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="routing_doubts",
                        to="incidents.report",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("report"), models.F("deployment"), name="one_routing_doubt"
                    )
                ],
            },
        ),
        mend_with("mend_routing"),
        mend_with("mend_addresses"),
    ]
