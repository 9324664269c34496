"""The pages of legal clocks."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core.errors import Forbidden
from core.rights import Right
from core.web import actions
from core.web.middleware import Request
from core.web.pages import is_set, paginate
from incidents.reports import access
from monitoring.deadlines import counting, facts, forms, oecd, rules, selectors
from monitoring.models.deadlines import RuleEdit, SeriousMark


def _mark(request: Request, pk: int) -> SeriousMark:
    return get_object_or_404(selectors.marks(request.viewer), pk=pk)


@login_required
@require_safe
def index(request: Request) -> HttpResponse:
    viewer, tab = request.viewer, request.GET.get("show", "")
    tab = tab if tab in selectors.LISTS else "owed"
    bare = selectors.marks(viewer).filter(withdrawn_at=None, clocks=None)
    context = {
        "tab": tab,
        "tabs": {name: found(viewer).count() for name, found in selectors.LISTS.items()},
        "page": paginate(request, selectors.LISTS[tab](viewer), 50),
        "bare": bare.order_by("-pk")[:20],
        "referrals": selectors.unmarked_referrals(viewer)[:20],
        "no_advice": oecd.NO_ADVICE,
    }
    return render(request, "monitoring/deadlines/index.html", context)


@login_required
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    viewer, mark = request.viewer, _mark(request, pk)
    incident, present = mark.incident.current(), rules.current()
    is_inside = access.is_insider(viewer, incident.deployment)
    clocks = sorted(mark.clocks.all(), key=lambda item: (not item.is_open, bool(item.applies_from)))
    running = {item.duty: item for item in clocks if item.is_open}
    wanted = {} if mark.withdrawn_at else counting.wanted(mark, present.values())
    is_party = viewer.may(Right.TRIAGE, mark.organisation_id)
    may_act = is_party and not mark.withdrawn_at
    context = {
        "mark": mark,
        "incident": incident,
        "title": access.title(viewer, incident),
        "is_inside": is_inside,
        "clocks": [(item, present.get(item.rule)) for item in clocks],
        "facts": facts.spelled(mark.facts),
        "lacks_standing": not facts.by_group(mark.facts)["standing"],
        "rules_changed": wanted.keys() != running.keys()
        or any(counting.differs(item, wanted[duty]) for duty, item in running.items()),
        "others": selectors.marks_on(viewer, incident).exclude(pk=pk),
        "untold": selectors.untold(incident) if is_inside else [],
        "is_party": is_party,
        "may_act": may_act,
        "may_tell": may_act and viewer.may(Right.TRIAGE, incident.deployment.deployer_id),
        "no_advice": oecd.NO_ADVICE,
    }
    return render(request, "monitoring/deadlines/serious.html", context)


@login_required
def mark_serious(request: Request, pk: int) -> HttpResponse:
    viewer = request.viewer
    incident = get_object_or_404(selectors.incidents(viewer), pk=pk).current()
    if not (parties := selectors.may_mark_for(viewer, incident)):
        raise Forbidden("This needs the “triage” right in the organisation concerned.")
    is_inside = access.is_insider(viewer, incident.deployment)
    back = incident.get_absolute_url() if is_inside else reverse("deadlines")
    subject = f"Incident {incident.pk}, for {parties[0]}"
    return actions.handle(request, {"": forms.Mark}, "", viewer, incident, back, subject)


@login_required
def act(request: Request, pk: int, action: str) -> HttpResponse:
    viewer, mark = request.viewer, _mark(request, pk)
    viewer.require(Right.TRIAGE, mark.organisation_id)
    if action == "tell":
        viewer.require(Right.TRIAGE, mark.incident.deployment.deployer_id)
    back, subject = mark.get_absolute_url(), f"{mark.incident.deployment}, for {mark.organisation}"
    return actions.handle(request, forms.ACTIONS, action, viewer, mark, back, subject)


@login_required
def act_on_filing(request: Request, pk: int, action: str) -> HttpResponse:
    viewer, item = request.viewer, get_object_or_404(selectors.clocks(request.viewer), pk=pk)
    viewer.require(Right.TRIAGE, item.mark.organisation_id)
    back, subject = item.get_absolute_url(), f"{item}, for {item.mark.organisation}"
    return actions.handle(request, forms.FILING_ACTIONS, action, viewer, item, back, subject)


@login_required
@require_safe
def report(request: Request, pk: int) -> HttpResponse:
    mark = _mark(request, pk)
    context = {
        "mark": mark,
        "draft": oecd.draft(request.viewer, mark, with_words=is_set(request.GET, "words")),
        "is_inside": access.is_insider(request.viewer, mark.incident.deployment),
    }
    return render(request, "monitoring/deadlines/report.html", context)


@require_safe
def rule_list(request: Request) -> HttpResponse:
    context = {
        "rules": rules.current().values(),
        "edits": [(edit, rules.edited(edit)) for edit in RuleEdit.objects.order_by("-pk")[:50]],
        "no_advice": oecd.NO_ADVICE,
    }
    return render(request, "monitoring/deadlines/rules.html", context)


@login_required
def edit_rule(request: Request, key: str | None = None) -> HttpResponse:
    request.viewer.require_operator()
    rule = rules.current().get(key or "")
    if key and not rule:
        raise Http404
    back = reverse("deadline_rules")
    return actions.handle(request, {"": forms.EditRule}, "", request.viewer, rule, back)
