"""A form that calls one service. It can sit inside a page, and has a page of its own."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.actors import Actor
from core.web.forms import Form


class Action(Form):
    title: Any
    button: Any
    explanation: Any = ""
    done: Any = ""  # said once it has worked
    is_grave = False
    page = "action.html"
    result_page = ""  # shows what `perform` gave, such as a secret that no session may hold

    def __init__(self, actor: Actor, target: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, auto_id=f"{type(self).__name__.lower()}-%s", **kwargs)
        self.actor, self.target = actor, target
        self.prepare()

    def prepare(self) -> None:
        """Fit choices and initial values to the target."""

    def perform(self) -> Any:
        """Call the service. May give an address to go to, in place of the one it came from."""
        raise NotImplementedError


def handle(
    request: HttpRequest,
    actions: Mapping[str, type[Action]],
    name: str,
    actor: Actor,
    target: Any,
    back: str,
    subject: str = "",
) -> HttpResponse:
    """Perform the named action, or show its form with all that was typed."""
    if name not in actions:
        raise Http404
    if request.method == "POST":
        form = actions[name](actor, target, request.POST, request.FILES)
        if form.is_valid():
            with form.refusals():
                onward = form.perform()
                if form.result_page:
                    return render(request, form.result_page, {"result": onward, "back": back})
                if form.done:
                    messages.success(request, form.done)
                return redirect(onward if isinstance(onward, str) else back)
    else:
        form = actions[name](actor, target, initial=request.GET.dict())
    context = {"form": form, "back": back, "subject": subject}
    return render(request, form.page, context, status=form.status)
