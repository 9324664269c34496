import django.db.models.deletion
import django.db.models.functions.text
from django.db import migrations, models

import core.clock
import core.models.audited


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="AIModel",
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
                ("name", models.CharField(max_length=200)),
                (
                    "provider",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ai_models",
                        to="core.organisation",
                    ),
                ),
            ],
            options={
                "verbose_name": "AI model",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Deployment",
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
                ("slug", models.SlugField(max_length=80, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("description", models.CharField(blank=True, max_length=300)),
                (
                    "sector",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("hiring", "Hiring and work"),
                            ("housing", "Housing"),
                            ("credit", "Credit and banking"),
                            ("education", "Education"),
                            ("health", "Health"),
                            ("insurance", "Insurance"),
                            ("benefits", "Public services and benefits"),
                            ("justice", "Policing, borders and justice"),
                            ("infrastructure", "Transport, energy and infrastructure"),
                            ("consumer", "Consumer services and media"),
                            ("other", "Other"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "deployer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="deployments",
                        to="core.organisation",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Lineage",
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
                (
                    "relation",
                    models.CharField(
                        choices=[
                            ("finetune", "fine-tune"),
                            ("adapter", "adapter"),
                            ("quantised", "quantised copy"),
                            ("merge", "merge"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "child",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="parent_links",
                        to="supplychain.aimodel",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="child_links",
                        to="supplychain.aimodel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelUse",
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
                (
                    "ai_model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="uses",
                        to="supplychain.aimodel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Release",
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
                ("version", models.CharField(blank=True, max_length=100)),
                ("starts_on", models.DateField(null=True)),
                ("ends_on", models.DateField(null=True)),
                ("recorded_at", models.DateTimeField(default=core.clock.now)),
                (
                    "ai_models",
                    models.ManyToManyField(
                        related_name="releases",
                        through="supplychain.ModelUse",
                        to="supplychain.aimodel",
                    ),
                ),
                (
                    "deployment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="releases",
                        to="supplychain.deployment",
                    ),
                ),
            ],
            options={
                "ordering": [models.OrderBy(models.F("starts_on"), nulls_first=True), "id"],
            },
        ),
        migrations.AddField(
            model_name="modeluse",
            name="release",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="uses",
                to="supplychain.release",
            ),
        ),
        migrations.AddConstraint(
            model_name="aimodel",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"), name="one_model_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="lineage",
            constraint=models.UniqueConstraint(
                models.F("child"), models.F("parent"), name="one_link_a_pair"
            ),
        ),
        migrations.AddConstraint(
            model_name="lineage",
            constraint=models.CheckConstraint(
                condition=models.Q(("child", models.F("parent")), _negated=True),
                name="not_its_own_parent",
            ),
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(
                models.F("deployment"), models.F("version"), name="one_release_a_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.CheckConstraint(
                condition=models.Q(("ends_on__gte", models.F("starts_on"))),
                name="release_ends_after_it_starts",
            ),
        ),
        migrations.AddConstraint(
            model_name="modeluse",
            constraint=models.UniqueConstraint(
                models.F("release"), models.F("ai_model"), name="one_use_a_model"
            ),
        ),
    ]
