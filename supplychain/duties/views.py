"""Pages of risk tiers, disclosures, the make-up of users, and what is owed."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core.actors import Actor
from core.organisations.selectors import organisations
from core.rights import Right
from core.web.actions import handle
from core.web.middleware import Request
from core.web.pages import paginate
from supplychain.duties import disclosures, forms, owed, questions, selectors, tiers
from supplychain.models import Deployment, Sector
from supplychain.models.duties import Assessment, Tier
from supplychain.registry import selectors as registry


def deployment_at(slug: str) -> Deployment:
    return get_object_or_404(registry.deployments(), slug=slug)


def subject_at(kind: str, slug: str) -> questions.Subject:
    if kind == "products":
        return deployment_at(slug)
    if found := selectors.discloser(slug):
        return found
    raise Http404


def base_rates_at(viewer: Actor, slug: str) -> Deployment:
    deployment = deployment_at(slug)
    if not selectors.may_read_base_rates(viewer, deployment):
        raise Http404
    return deployment


@require_safe
def rule(request: Request) -> HttpResponse:
    context = {
        "severities": [(s.label, tiers.SEVERITY_POINTS[s]) for s in Assessment.Severity],
        "reaches": [(reach.label, tiers.REACH_POINTS[reach]) for reach in Assessment.Reach],
        "tiers": [(tier, tiers.MIN_POINTS[tier], tiers.days(tier)) for tier in Tier],
        "usually_moderate": [s.label for s in Sector if s not in tiers.HIGH_BY_DEFAULT],
        "duties": {
            "A deployer states": [
                ("The answers to the four questions", Tier.LOW),
                ("A standard of harm", Tier.LOW),
                *sorted(((q.label, q.owed_from) for q in questions.DEPLOYER), key=lambda q: q[1]),
                ("The make-up of its users", questions.BASE_RATES_FROM),
            ],
            "A deployer has it evaluated": tiers.EVALUATIONS_FROM.items(),
            "A provider states": [(q.label, q.owed_from) for q in questions.PROVIDER],
        }.items(),
    }
    return render(request, "supplychain/duties/rule.html", context)


@require_safe
def tier(request: Request, slug: str) -> HttpResponse:
    deployment = deployment_at(slug)
    context = {
        "deployment": deployment,
        "standing": selectors.standing(deployment),
        "page": paginate(request, deployment.assessments.reverse(), 20),
        "may_edit": request.viewer.may(Right.RELEASE, deployment.deployer_id),
    }
    return render(request, "supplychain/duties/tier.html", context)


@login_required
def tier_action(request: Request, slug: str, name: str) -> HttpResponse:
    viewer, deployment = request.viewer, deployment_at(slug)
    viewer.require(Right.RELEASE, deployment.deployer_id)
    if name == "overrule":
        viewer.require_operator()
    back = reverse("tier", args=[slug])
    return handle(request, forms.TIER_ACTIONS, name, viewer, deployment, back, deployment.name)


@require_safe
def disclosed(request: Request, kind: str, slug: str) -> HttpResponse:
    viewer, subject = request.viewer, subject_at(kind, slug)
    context = {
        "kind": kind,
        "subject": subject,
        "organisation": questions.organisation_of(subject),
        "tier": selectors.subject_tier(subject),
        "disclosure": disclosures.current(viewer, subject),
        "may_edit": viewer.may(Right.RELEASE, questions.organisation_of(subject).pk),
    }
    if isinstance(subject, Deployment):
        context["has_base_rates"] = subject.base_rates.exists()
        context["owes_base_rates"] = selectors.tier_of(subject) >= questions.BASE_RATES_FROM
        context["reads_base_rates"] = selectors.may_read_base_rates(viewer, subject)
    return render(request, "supplychain/duties/disclosures.html", context)


@require_safe
def changes(request: Request, kind: str, slug: str) -> HttpResponse:
    subject = subject_at(kind, slug)
    page = paginate(request, disclosures.history(request.viewer, subject), 10)
    return render(
        request, "supplychain/duties/changes.html", {"kind": kind, "subject": subject, "page": page}
    )


@login_required
def disclose(request: Request, kind: str, slug: str) -> HttpResponse:
    viewer, subject = request.viewer, subject_at(kind, slug)
    viewer.require(Right.RELEASE, questions.organisation_of(subject).pk)
    back = questions.address(subject)
    return handle(request, {"": forms.Disclose}, "", viewer, subject, back, subject.name)


@login_required
@require_safe
def base_rates(request: Request, slug: str) -> HttpResponse:
    viewer, deployment = request.viewer, base_rates_at(request.viewer, slug)
    page = paginate(request, selectors.base_rate_versions(viewer, deployment).reverse(), 5)
    context = {
        "deployment": deployment,
        "page": page,
        "in_force": selectors.base_rates(viewer, deployment),
        "rows": [
            (label, [round(100 * version.shares.get(group, 0), 2) for version in page])
            for group, label in questions.group_labels().items()
            if any(group in version.shares for version in page)
        ],
        "may_edit": viewer.may(Right.RELEASE, deployment.deployer_id),
    }
    return render(request, "supplychain/duties/base_rates.html", context)


@login_required
def enter_base_rates(request: Request, slug: str) -> HttpResponse:
    viewer, deployment = request.viewer, base_rates_at(request.viewer, slug)
    viewer.require(Right.RELEASE, deployment.deployer_id)
    back = reverse("base_rates", args=[slug])
    return handle(
        request, {"": forms.EnterBaseRates}, "", viewer, deployment, back, deployment.name
    )


@login_required
@require_safe
def still_owed(request: Request, slug: str) -> HttpResponse:
    organisation = get_object_or_404(organisations(request.viewer), slug=slug)
    context = {
        "organisation": organisation,
        "page": paginate(request, owed.still_owed(request.viewer, organisation), 50),
        "disclosed": selectors.disclosed(organisation),
    }
    return render(request, "supplychain/duties/owed.html", context)
