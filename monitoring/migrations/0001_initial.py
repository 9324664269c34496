import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import core.clock
import core.models.audited


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("incidents", "0001_initial"),
        ("supplychain", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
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
            name="Batch",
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
                    "domain",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "Discrimination and toxicity"),
                            (2, "Privacy and security"),
                            (3, "Misinformation"),
                            (4, "Malicious use"),
                            (5, "Human-computer interaction"),
                            (6, "Socioeconomic and environmental harm"),
                            (7, "Safety, failures and limitations"),
                        ]
                    ),
                ),
                (
                    "channel",
                    models.CharField(
                        choices=[
                            ("first_hand", "First-hand"),
                            ("relayed", "Relayed by the deployer"),
                            ("imported", "Imported"),
                        ],
                        max_length=10,
                    ),
                ),
                ("closed_at", models.DateTimeField(default=core.clock.now)),
                ("last_report_id", models.PositiveBigIntegerField()),
                ("leads", models.JSONField(default=list)),
                (
                    "base_rates",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.baserates",
                    ),
                ),
                (
                    "deployment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="batches",
                        to="supplychain.deployment",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Protocol",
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
                ("title", models.CharField(max_length=200)),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("owner", "its owner"),
                            ("auditor", "an outside auditor"),
                            ("researcher", "an approved researcher"),
                            ("operator", "the operator"),
                        ],
                        max_length=10,
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=core.clock.now)),
                ("is_public", models.BooleanField(default=False)),
                (
                    "measure",
                    models.CharField(
                        blank=True,
                        choices=[("ratio", "Impact ratio"), ("harm", "Rate of harm")],
                        max_length=5,
                    ),
                ),
                ("threshold", models.FloatField(null=True)),
                ("reference", models.CharField(blank=True, max_length=100)),
                ("expected", models.JSONField(default=list)),
                ("plan", models.TextField()),
                ("planned_runs", models.PositiveSmallIntegerField(default=1)),
                (
                    "ai_model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.aimodel",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "deployment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.deployment",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Evaluation",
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
                ("title", models.CharField(max_length=200)),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("owner", "its owner"),
                            ("auditor", "an outside auditor"),
                            ("researcher", "an approved researcher"),
                            ("operator", "the operator"),
                        ],
                        max_length=10,
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=core.clock.now)),
                ("is_public", models.BooleanField(default=False)),
                (
                    "measure",
                    models.CharField(
                        blank=True,
                        choices=[("ratio", "Impact ratio"), ("harm", "Rate of harm")],
                        max_length=5,
                    ),
                ),
                ("threshold", models.FloatField(null=True)),
                ("reference", models.CharField(blank=True, max_length=100)),
                ("expected", models.JSONField(default=list)),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("other", "Evaluation"),
                            ("card", "Fairness Card"),
                            ("outcomes", "Outcome audit"),
                            ("retest", "Retest"),
                        ],
                        default="other",
                        max_length=8,
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[("before", "Before deployment"), ("after", "After deployment")],
                        max_length=6,
                    ),
                ),
                (
                    "data",
                    models.CharField(
                        choices=[("natural", "Natural data"), ("synthetic", "Synthetic data")],
                        max_length=9,
                    ),
                ),
                (
                    "level",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "model"), (2, "system"), (3, "society")]
                    ),
                ),
                ("performed_on", models.DateField()),
                ("summary", models.TextField(blank=True)),
                ("link", models.URLField(blank=True, max_length=500)),
                ("was_planned", models.BooleanField(default=False)),
                ("sha256", models.CharField(blank=True, max_length=64)),
                ("content", models.TextField(blank=True)),
                (
                    "finding",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("breach", "Breaches the threshold"),
                            ("within", "Within the threshold"),
                            ("unclear", "Too uncertain to say"),
                        ],
                        max_length=7,
                    ),
                ),
                ("retracted_at", models.DateTimeField(null=True)),
                ("retraction", models.TextField(blank=True)),
                (
                    "ai_model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.aimodel",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "deployment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.deployment",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.release",
                    ),
                ),
                (
                    "protocol",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="monitoring.protocol",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Retest",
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
                ("cases", models.JSONField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("passed", "Passed"),
                            ("failed", "Failed: a case fails on the later release"),
                            ("incomplete", "Incomplete: some cases have no result"),
                            ("not_reproduced", "Proves nothing: too few cases failed before"),
                        ],
                        max_length=14,
                    ),
                ),
                (
                    "weight",
                    models.CharField(
                        choices=[
                            ("outside", "Outside evidence on the fix"),
                            (
                                "self_reported",
                                "Self-reported: only an outside auditor's retest verifies",
                            ),
                            (
                                "off_fix",
                                "No evidence on a fix: its releases do not lie either side of one",
                            ),
                            ("second_try", "Does not verify: an earlier retest of this fix failed"),
                        ],
                        max_length=13,
                    ),
                ),
                (
                    "before",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.release",
                    ),
                ),
                (
                    "evaluation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="retest",
                        to="monitoring.evaluation",
                    ),
                ),
                (
                    "fix",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.fix",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.incident",
                    ),
                ),
            ],
            options={
                "abstract": False,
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
            },
        ),
        migrations.CreateModel(
            name="Signal",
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
                            ("subgroup", "Subgroup"),
                            ("surge", "Surge"),
                            ("upstream", "Upstream"),
                            ("fix", "Fix verdict"),
                        ],
                        max_length=10,
                    ),
                ),
                ("key", models.CharField(max_length=200, unique=True)),
                ("raised_at", models.DateTimeField(default=core.clock.now)),
                ("facts", models.JSONField()),
                ("series", models.JSONField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("acknowledged", "Acknowledged"),
                            ("dismissed", "Dismissed"),
                        ],
                        default="open",
                        max_length=12,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "affected",
                    models.ManyToManyField(
                        related_name="upstream_signals", to="supplychain.deployment"
                    ),
                ),
                (
                    "ai_model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="signals",
                        to="supplychain.aimodel",
                    ),
                ),
                (
                    "answered_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "deployment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="signals",
                        to="supplychain.deployment",
                    ),
                ),
                (
                    "fix",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="signals",
                        to="incidents.fix",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="signals",
                        to="incidents.incident",
                    ),
                ),
                (
                    "pattern",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="signals",
                        to="incidents.pattern",
                    ),
                ),
            ],
            options={
                "ordering": ["-raised_at", "-id"],
            },
        ),
        migrations.CreateModel(
            name="Usage",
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
                ("day", models.DateField()),
                ("count", models.PositiveBigIntegerField()),
                (
                    "deployment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="usage",
                        to="supplychain.deployment",
                    ),
                ),
            ],
            options={
                "ordering": ["-day"],
            },
        ),
        migrations.AddConstraint(
            model_name="protocol",
            constraint=models.CheckConstraint(
                condition=models.Q(("ai_model", None), ("deployment", None), _connector="XOR"),
                name="protocol_has_one_subject",
            ),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.CheckConstraint(
                condition=models.Q(("ai_model", None), ("deployment", None), _connector="XOR"),
                name="evaluation_has_one_subject",
            ),
        ),
        migrations.AddConstraint(
            model_name="clock",
            constraint=models.UniqueConstraint(
                models.F("mark"),
                models.F("duty"),
                condition=models.Q(("filed_at", None), ("stopped_at", None)),
                name="one_clock_a_duty",
            ),
        ),
        migrations.AddConstraint(
            model_name="signal",
            constraint=models.CheckConstraint(
                condition=models.Q(("reason", ""), ("state", "dismissed"), _negated=True),
                name="dismissed_signal_has_a_reason",
            ),
        ),
        migrations.AddConstraint(
            model_name="signal",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("ai_model__isnull", False), ("deployment", None), ("kind", "upstream")
                    ),
                    models.Q(
                        models.Q(("kind", "upstream"), _negated=True), ("deployment__isnull", False)
                    ),
                    _connector="OR",
                ),
                name="signal_has_an_owner",
            ),
        ),
        migrations.AddConstraint(
            model_name="usage",
            constraint=models.UniqueConstraint(
                models.F("deployment"), models.F("day"), name="one_usage_a_day"
            ),
        ),
    ]
