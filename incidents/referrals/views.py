"""The pages of referrals and upstream fixes."""

from collections import Counter
from statistics import median
from typing import Any

from django.contrib.auth.decorators import login_required
from django.db.models import Count, Q
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from core.errors import Forbidden
from core.models import Membership, Organisation
from core.rights import Right
from core.web import actions
from core.web.middleware import Request
from core.web.pages import paginate
from incidents.fixes import adoption
from incidents.grouping import selectors as patterns
from incidents.models.referrals import Referral
from incidents.referrals import document, forms, panels, selectors, services
from incidents.reports import access

TABS = {
    "waiting": ("Waiting for an answer", selectors.WAITING),
    "accepted": ("Accepted", Q(answer="accepted")),
    "disputed": ("Disputed", Q(answer="disputed")),
    "all": ("All", Q(pk__isnull=False)),
}


@login_required
@require_safe
def index(request: Request) -> HttpResponse:
    viewer, found = request.viewer, selectors.referrals(request.viewer)
    counts = found.aggregate(**{name: Count("pk", filter=q) for name, (_, q) in TABS.items()})
    tab = request.GET.get("view", "")
    tab = tab if tab in TABS else "waiting" if counts["waiting"] else "all"
    listed = found.filter(TABS[tab][1])
    page = paginate(request, listed if tab == "waiting" else listed.order_by("-pk"), 50)
    own = Organisation.objects.filter(pk__in=viewer.organisations(Right.RELEASE))
    context = {
        "tabs": [(name, label, counts[name]) for name, (label, _) in TABS.items()],
        "tab": tab,
        "page": page,
        "cases": selectors.cases(viewer, page),
        "unfixed": selectors.received(viewer).filter(answer="accepted", upstream_fix=None).count(),
        "providers": own.filter(ai_models__isnull=False).distinct(),
        "exposed": panels.exposed(access.deployments(viewer).filter(deployer__in=viewer.rights)),
    }
    return render(request, "incidents/referrals/index.html", context)


def _referral(request: Request, pk: int) -> Referral:
    return get_object_or_404(selectors.referrals(request.viewer), pk=pk)


@login_required
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    viewer, referral = request.viewer, _referral(request, pk)
    case, may = selectors.case(viewer, referral), forms.allowed(viewer, referral)
    page, fix = paginate(request, case.shared, 20), referral.upstream_fix
    can_answer = may["answer"] and referral.state not in ("accepted", "withdrawn")
    context = document.facts(case) | {
        "may": may,
        "page": page,
        "visible_reports": selectors.as_shared(page),
        "answer_form": forms.Answer(viewer, referral) if can_answer else None,
        "has_fixes": may["fix"] and forms.own_fixes(referral),
        "standing": adoption.Reach(fix).standing(case.incident.deployment) if fix else None,
        "pattern": patterns.patterns(viewer).filter(pk=case.incident.pattern_id or 0).first(),
    }
    return render(request, "incidents/referrals/detail.html", context)


@login_required
def act(request: Request, pk: int, action: str) -> HttpResponse:
    referral = _referral(request, pk)
    if not forms.allowed(request.viewer, referral).get(action, True):
        raise Forbidden("That is for another party to this referral to do.")
    subject = f"Referral {pk} · {referral.incident.deployment} · {referral.ai_model}"
    back = referral.get_absolute_url()
    return actions.handle(request, forms.ACTIONS, action, request.viewer, referral, back, subject)


@login_required
@require_POST
def export(request: Request, pk: int) -> HttpResponseBase:
    return document.export(request.viewer, _referral(request, pk))


def _form(request: Request, form: type[actions.Action], target: Any, subject: str) -> HttpResponse:
    back = target.get_absolute_url()
    return actions.handle(request, {"": form}, "", request.viewer, target, back, subject)


@login_required
def for_incident(request: Request, pk: int, form: type[actions.Action]) -> HttpResponse:
    incident = get_object_or_404(access.incidents(request.viewer), pk=pk).current()
    request.viewer.require(Right.TRIAGE, incident.deployment.deployer_id)
    return _form(request, form, incident, f"#{incident.pk} · {incident.team_title}")


@login_required
def refer_pattern(request: Request, pk: int) -> HttpResponse:
    viewer = request.viewer
    pattern = get_object_or_404(patterns.patterns(viewer), pk=patterns.leads_to(pk))
    own = pattern.incidents.filter(deployment__deployer__in=viewer.organisations(Right.TRIAGE))
    if not (viewer.is_operator or own.exists()):
        raise Forbidden("Only a deployer with an incident in it, or the operator, can refer this.")
    return _form(request, forms.ReferPattern, pattern, f"Pattern {pattern.pk}")


@login_required
def announce(request: Request, pk: int) -> HttpResponse:
    provider = get_object_or_404(Organisation, pk=pk)
    if not provider.ai_models.exists():
        raise Http404
    services.require_provider(request.viewer, provider, Right.RELEASE)
    form, back = {"": forms.Announce}, reverse("referrals")
    return actions.handle(request, form, "", request.viewer, provider, back, provider.name)


@require_safe
def fix_list(request: Request) -> HttpResponse:
    page = paginate(request, adoption.upstream_fixes().annotate(told=Count("exposures")), 30)
    return render(request, "incidents/referrals/fixes.html", {"page": page})


@require_safe
def fix(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(adoption.upstream_fixes(), pk=pk)
    standings = adoption.Reach(found).standings()
    took = [item.days or 0 for item in standings if item.state == adoption.ADOPTED]
    answered = selectors.referrals(request.viewer).filter(upstream_fix=found)
    context = {
        "fix": found,
        "counts": Counter(item.state for item in standings),
        "joined": set(Membership.objects.values_list("organisation", flat=True)),
        "median": median(took) if took else None,
        "page": paginate(request, standings, 100),
        "cases": selectors.cases(request.viewer, answered[:50]),
    }
    return render(request, "incidents/referrals/fix.html", context)
