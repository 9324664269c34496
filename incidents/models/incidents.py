"""Tables of incidents, what is published of them, and the patterns that they form."""

from django.db import models
from django.db.models import Count, F, Min, Q
from django.urls import reverse

from core import clock
from core.models import Audited, User
from incidents import states
from incidents.choices import Dismissal, Domain, Judge, Kind, Severity
from incidents.states import State
from supplychain.models import Deployment

ONLY_COUNTED = Q(state=State.NEW, owed_since=None)
TO_DO = Q(state=State.NEW, owed_since__isnull=False) | Q(state__in=states.OPEN - {State.NEW})


class Incident(Audited):
    """A group of one deployment's reports that describe the same problem."""

    class Attention(models.TextChoices):
        GRAVER = "graver", "a graver report has arrived"
        RECURRENCE = "recurrence", "a possible recurrence needs judging"
        MORE = "more", "more reports since its dismissal"
        MESSAGE = "message", "a reporter has written"

    class Owed(models.TextChoices):
        DANGER = "danger", "someone may be in danger"
        REPEATS = "repeats", "the problem repeats"
        WAITING = "waiting", "someone is waiting"

    LEVEL_STEP = 10_000_000  # of `priority`: no number of reports outranks a graver harm

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="incidents")
    opened_at = models.DateTimeField(default=clock.now)
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="absorbed")

    state = models.CharField(max_length=12, choices=State, default=State.NEW)
    dismissal = models.CharField(max_length=20, choices=Dismissal, blank=True)
    fix = models.ForeignKey("Fix", models.PROTECT, null=True, related_name="incidents")
    publication = models.ForeignKey("Publication", models.PROTECT, null=True)

    # What people have decided.
    touched = models.BooleanField(default=False)  # settling leaves it alone
    answered_at = models.DateTimeField(null=True)
    title = models.CharField(max_length=200, blank=True)
    severity = models.PositiveSmallIntegerField(choices=Severity, null=True)
    domain = models.PositiveSmallIntegerField(choices=Domain, null=True)
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    gravity_seen = models.PositiveSmallIntegerField(
        default=0
    )  # its level when a person last looked
    voices_seen = models.PositiveIntegerField(default=0)

    # Counted from its reports.
    report_count = models.PositiveIntegerField(default=0)
    voice_count = models.PositiveIntegerField(default=0)
    first_report_at = models.DateTimeField(null=True)
    last_report_at = models.DateTimeField(null=True)
    gravity = models.PositiveSmallIntegerField(choices=Severity, default=Severity.LOW)
    reported_level = models.PositiveSmallIntegerField(choices=Severity, default=Severity.LOW)
    attention = models.CharField(max_length=10, choices=Attention, blank=True)
    priority = models.PositiveIntegerField(default=0)
    # Why it is a task, and from when its time runs. Empty where it is only counted.
    owed_for = models.CharField(max_length=7, choices=Owed, blank=True, default="")
    owed_since = models.DateTimeField(null=True)
    # What most of them are about. Empty until one is assessed.
    kind = models.CharField(max_length=7, choices=Kind, blank=True, default="")
    theme = models.CharField(max_length=60, blank=True, default="")  # the main one
    themes = models.JSONField(default=list)  # all, the main one first
    judge = models.CharField(max_length=14, choices=Judge, blank=True, default="")  # of those
    suggested_domain = models.PositiveSmallIntegerField(choices=Domain, null=True)
    suggestion_confidence = models.FloatField(null=True)  # the share of reports that agree

    # Derived from their masked words, when `described` falls behind `revision`.
    revision = models.PositiveIntegerField(default=1)
    described = models.PositiveIntegerField(default=0)
    working_title = models.CharField(max_length=200, blank=True)
    is_titled_by_model = models.BooleanField(default=False)  # then describing keeps that title
    terms = models.JSONField(default=list)
    centroid = models.BinaryField(null=True)
    encoder = models.CharField(max_length=300, blank=True)
    pattern = models.ForeignKey("Pattern", models.PROTECT, null=True, related_name="incidents")

    aspects = {
        "identity": ("deployment_id", "opened_at"),
        "redirect": ("merged_into_id",),
        "state": ("state", "dismissal", "fix_id"),
        "triage": ("title", "severity", "domain", "assignee_id"),
        "touch": ("touched", "answered_at"),
        "publication": ("publication_id",),
    }

    class Meta:
        indexes = [
            models.Index(
                fields=["state", "dismissal", "deployment", "answered_at", "id"],
                condition=Q(merged_into=None, report_count__gt=0),
                name="live_incidents",
            ),
            models.Index(
                fields=["state", "owed_since", "deployment", "answered_at"],
                condition=Q(merged_into=None, report_count__gt=0),
                name="incidents_owed",
            ),
            models.Index(fields=["-priority", "-last_report_at", "id"]),
            models.Index(fields=["-voice_count", "id"]),
            models.Index(fields=["-last_report_at", "id"]),
            models.Index("deployment", condition=~Q(attention=""), name="incidents_with_news"),
            models.Index(fields=["deployment", "kind", "theme"]),
            models.Index(
                "deployment",
                condition=Q(described__lt=F("revision")),
                name="incidents_to_describe",
            ),
        ]
        constraints = [
            models.CheckConstraint(condition=~Q(merged_into=F("id")), name="not_its_own_redirect"),
            models.CheckConstraint(
                condition=~Q(state="dismissed", dismissal=""), name="dismissal_has_a_reason"
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("incident", args=[self.pk])

    @classmethod
    def first_fault(cls) -> str:
        """Check each incident's stored report count and dates against its reports.

        A false count could hide an incident from lists, and a false date could hide a late answer.
        """
        counted = cls.objects.alias(actual=Count("reports"), first=Min("reports__received_at"))
        waiting = cls.objects.alias(
            first=Min("reports__received_at", filter=Q(reports__channel="first_hand"))
        ).filter(first__isnull=False)
        for what, wrong in {
            "count": counted.exclude(actual=F("report_count")),
            "first date": counted.filter(actual__gt=0).exclude(first=F("first_report_at")),
            "task": waiting.filter(Q(owed_since=None) | Q(owed_since__gt=F("first"))),
        }.items():
            if pk := wrong.order_by("pk").values_list("pk", flat=True).first():
                return f"Incident {pk}: its {what} differs from its reports."
        return ""

    def current(self) -> "Incident":
        """Return the incident that this one was finally merged into, or itself."""
        incident = self
        while incident.merged_into_id:
            incident = Incident.objects.get(pk=incident.merged_into_id)
        return incident

    def family(self) -> list[int]:
        """Return the ids of this incident and of all those merged into it."""
        ids = step = [self.pk]
        while step := list(
            Incident.objects.filter(merged_into__in=step).values_list("pk", flat=True)
        ):
            ids = ids + step
        return ids

    @property
    def team_title(self) -> str:
        """May be a reporter's words: for those who may read its reports."""
        return self.title or self.working_title or f"Incident {self.pk}"

    @property
    def outside_title(self) -> str:
        """For everyone else: an approved title, or the kind of harm."""
        if self.publication:
            return self.publication.title
        kind = self.domain or self.suggested_domain
        unnamed = "A problem with the service" if self.kind == Kind.SERVICE else ""
        return str(Domain(kind).label) if kind else unnamed or "Not yet classified"

    @property
    def is_open(self) -> bool:
        return self.state in states.OPEN

    @property
    def is_only_counted(self) -> bool:
        """Whether it is no task, and nobody has taken it up."""
        return self.state == State.NEW and self.owed_since is None

    @property
    def level(self) -> Severity:
        """A person's severity, unless a report that they have not rated is graver."""
        return Severity(max(self.severity or 0, self.reported_level))

    def rank(self) -> int:
        """Compute `priority`: by severity, then urgency, then the number of distinct reports."""
        urgency = 2 if self.state in states.FAILED else 1 if self.attention else 0
        return self.level * self.LEVEL_STEP + urgency * 1_000_000 + min(self.voice_count, 999_999)

    @property
    def priority_reason(self) -> str:
        source = "set by a person" if self.level == self.severity else "by its gravest report"
        reasons = [f"{self.level.label}, {source}"]
        if self.state in states.FAILED:
            reasons.append("the fix did not hold")
        if self.attention:
            reasons.append(self.get_attention_display())
        return "; ".join(reasons)


class ReportReview(models.Model):
    """That a person has looked at a report, and how they rated it. It moves with the report.

    A decision on an incident speaks only for the reports that were in it at the time.
    """

    report = models.OneToOneField("Report", models.PROTECT, primary_key=True, related_name="review")
    severity = models.PositiveSmallIntegerField(choices=Severity, null=True)
    rated_gravity = models.PositiveSmallIntegerField(default=0)  # the gravity that it replaced
    added_gravity = models.PositiveSmallIntegerField(default=0)  # of the details added since


class Publication(Audited):
    """What the public reads of an incident. A person wrote or approved every word."""

    title = models.CharField(max_length=200)
    summary = models.TextField()
    published_at = models.DateTimeField(default=clock.now)
    by_operator = models.BooleanField()  # then the deployer can answer it, but not change it

    answer = models.TextField(blank=True)
    answered_by = models.CharField(max_length=100, blank=True)
    answered_at = models.DateTimeField(null=True)

    aspects = {
        "text": ("title", "summary", "published_at", "by_operator"),
        "answer": ("answer", "answered_by", "answered_at"),
    }


class SecondLink(Audited):
    """A report that also describes this incident's problem. It counts in its own incident only."""

    report = models.ForeignKey("Report", models.PROTECT, related_name="second_links")
    incident = models.ForeignKey(Incident, models.PROTECT, related_name="second_links")

    aspects = {"link": ("report_id", "incident_id")}

    class Meta:
        constraints = [models.UniqueConstraint("report", "incident", name="one_second_link")]


class Pattern(Audited):
    """Incidents of different deployments about one problem. A merged pattern redirects."""

    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")

    aspects = {"redirect": ("merged_into_id",)}

    def get_absolute_url(self) -> str:
        return reverse("pattern", args=[self.pk])
