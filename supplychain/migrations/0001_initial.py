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
                    "stage",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("in_use", "In use"),
                            ("planned", "Not yet in use"),
                            ("retired", "Retired"),
                        ],
                        max_length=10,
                    ),
                ),
                ("inventory_key", models.CharField(blank=True, max_length=64)),
                ("is_edited", models.BooleanField(default=False)),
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
            name="BaseRates",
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
                ("version", models.PositiveIntegerField()),
                ("recorded_at", models.DateTimeField(default=core.clock.now)),
                (
                    "source",
                    models.CharField(
                        choices=[("deployer", "the deployer"), ("operator", "the operator")],
                        max_length=10,
                    ),
                ),
                ("shares", models.JSONField()),
                ("basis", models.TextField()),
                (
                    "deployment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="base_rates",
                        to="supplychain.deployment",
                    ),
                ),
            ],
            options={
                "ordering": ["version"],
            },
        ),
        migrations.CreateModel(
            name="Assessment",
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
                ("recorded_at", models.DateTimeField(default=core.clock.now)),
                (
                    "source",
                    models.CharField(
                        choices=[("deployer", "the deployer"), ("operator", "the operator")],
                        max_length=10,
                    ),
                ),
                (
                    "severity",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("minor", "Minor: a nuisance or small loss that is soon put right"),
                            (
                                "serious",
                                "Serious: a lost job, home, loan, school place, or privacy",
                            ),
                            ("grave", "Grave: to life, health or liberty, or beyond repair"),
                        ],
                        max_length=10,
                    ),
                ),
                ("is_unavoidable", models.BooleanField(default=False)),
                (
                    "reach",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("small", "Under 10,000 people a year"),
                            ("medium", "10,000 to a million people a year"),
                            ("large", "Over a million people a year"),
                        ],
                        max_length=10,
                    ),
                ),
                ("hits_disadvantaged", models.BooleanField(default=False)),
                ("is_overruled", models.BooleanField(default=False)),
                ("reason", models.TextField(blank=True)),
                (
                    "tier",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Moderate"), (3, "High")], null=True
                    ),
                ),
                (
                    "tier_before",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Moderate"), (3, "High")]
                    ),
                ),
                (
                    "deployment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assessments",
                        to="supplychain.deployment",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Disclosure",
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
                ("version", models.PositiveIntegerField()),
                ("recorded_at", models.DateTimeField(default=core.clock.now)),
                ("by_operator", models.BooleanField()),
                ("texts", models.JSONField()),
                ("audiences", models.JSONField()),
                (
                    "deployment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="disclosures",
                        to="supplychain.deployment",
                    ),
                ),
                (
                    "provider",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="disclosures",
                        to="core.organisation",
                    ),
                ),
            ],
            options={
                "ordering": ["version"],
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
                    "asserted_as",
                    models.CharField(
                        choices=[
                            ("deployer", "the deployer"),
                            ("provider", "the provider"),
                            ("operator", "the operator"),
                            ("import", "an import"),
                        ],
                        default="operator",
                        max_length=10,
                    ),
                ),
                ("asserted_at", models.DateTimeField(default=core.clock.now)),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("asserted", "Asserted"),
                            ("confirmed", "Confirmed"),
                            ("disputed", "Disputed"),
                        ],
                        default="asserted",
                        max_length=10,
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
                            ("unstated", "derivative"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "asserted_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.organisation",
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
                    "asserted_as",
                    models.CharField(
                        choices=[
                            ("deployer", "the deployer"),
                            ("provider", "the provider"),
                            ("operator", "the operator"),
                            ("import", "an import"),
                        ],
                        default="operator",
                        max_length=10,
                    ),
                ),
                ("asserted_at", models.DateTimeField(default=core.clock.now)),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("asserted", "Asserted"),
                            ("confirmed", "Confirmed"),
                            ("disputed", "Disputed"),
                        ],
                        default="asserted",
                        max_length=10,
                    ),
                ),
                ("modifications", models.JSONField(null=True)),
                ("is_substantial", models.BooleanField(default=False)),
                ("is_offered", models.BooleanField(default=False)),
                (
                    "ai_model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="uses",
                        to="supplychain.aimodel",
                    ),
                ),
                (
                    "asserted_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.organisation",
                    ),
                ),
                (
                    "host",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="hosted",
                        to="core.organisation",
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
        migrations.CreateModel(
            name="LinkNote",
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
                    "kind",
                    models.CharField(
                        choices=[
                            ("confirmed", "Confirmed"),
                            ("disputed", "Disputed"),
                            ("described", "Described"),
                            ("removed", "Removed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("made_at", models.DateTimeField(default=core.clock.now)),
                (
                    "ai_model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.aimodel",
                    ),
                ),
                (
                    "child",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="link_notes",
                        to="supplychain.aimodel",
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.organisation",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="link_notes",
                        to="supplychain.release",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Standard",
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
                ("version", models.PositiveIntegerField()),
                ("recorded_at", models.DateTimeField(default=core.clock.now)),
                ("by_operator", models.BooleanField()),
                ("affected", models.TextField(blank=True)),
                ("clauses", models.JSONField()),
                (
                    "deployment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="standards",
                        to="supplychain.deployment",
                    ),
                ),
            ],
            options={
                "ordering": ["version"],
            },
        ),
        migrations.CreateModel(
            name="Proposal",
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
                ("received_on", models.DateField(default=core.clock.today)),
                (
                    "stake",
                    models.CharField(
                        choices=[
                            ("affected", "Someone affected by the product"),
                            ("advocate", "Someone who speaks for people affected"),
                            ("worker", "Someone who works with the product"),
                            ("researcher", "A researcher"),
                            ("other", "Another stakeholder"),
                        ],
                        max_length=10,
                    ),
                ),
                ("clause", models.PositiveSmallIntegerField(null=True)),
                ("code_hash", models.CharField(max_length=64, unique=True)),
                ("wording", models.TextField(blank=True)),
                ("reason", models.TextField(blank=True)),
                ("published_at", models.DateTimeField(null=True)),
                ("is_redacted", models.BooleanField(default=False)),
                (
                    "removal",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("withdrawn", "Withdrawn by its author"),
                            ("personal", "Removed by the operator: it identifies someone"),
                            ("abuse", "Removed by the operator: abuse or spam"),
                            ("off_topic", "Removed by the operator: not about the standard"),
                        ],
                        max_length=10,
                    ),
                ),
                ("accepted", models.BooleanField(null=True)),
                ("answer", models.TextField(blank=True)),
                ("answered_by", models.CharField(blank=True, max_length=100)),
                ("answered_at", models.DateTimeField(null=True)),
                ("upheld", models.BooleanField(null=True)),
                ("ruling", models.TextField(blank=True)),
                ("ruled_at", models.DateTimeField(null=True)),
                ("adopted", models.TextField(blank=True)),
                (
                    "deployment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="proposals",
                        to="supplychain.deployment",
                    ),
                ),
                (
                    "result",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="causes",
                        to="supplychain.standard",
                    ),
                ),
                (
                    "standard",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.standard",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddConstraint(
            model_name="aimodel",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"), name="one_model_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="baserates",
            constraint=models.UniqueConstraint(
                models.F("deployment"), models.F("version"), name="one_base_rates"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("is_overruled", True), ("reason", ""), _negated=True),
                name="overruling_has_a_reason",
            ),
        ),
        migrations.AddConstraint(
            model_name="disclosure",
            constraint=models.UniqueConstraint(
                models.F("provider"), models.F("version"), name="one_provider_disclosure"
            ),
        ),
        migrations.AddConstraint(
            model_name="disclosure",
            constraint=models.UniqueConstraint(
                models.F("deployment"), models.F("version"), name="one_deployment_disclosure"
            ),
        ),
        migrations.AddConstraint(
            model_name="disclosure",
            constraint=models.CheckConstraint(
                condition=models.Q(("provider", None), ("deployment", None), _connector="XOR"),
                name="disclosure_has_one_subject",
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
        migrations.AddConstraint(
            model_name="standard",
            constraint=models.UniqueConstraint(
                models.F("deployment"), models.F("version"), name="one_standard"
            ),
        ),
    ]
