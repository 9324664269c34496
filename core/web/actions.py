"""A form that calls one service. It can sit inside a page, and has a page of its own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django.contrib import messages
from django.db import connection, transaction
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from core.actors import Actor
from core.errors import Conflict
from core.log import events
from core.models import Event
from core.web import stale
from core.web.forms import Form


class Action(Form):
    """The base of forms that call one service, safe to send from a stale page.

    If a value that it showed has changed since, it says so and keeps what was typed. With `is_edit`
    it does that only where both changed one field, and else keeps both changes.
    """

    title: Any
    button: Any
    explanation: Any = ""
    done: Any = ""  # said once it has worked
    is_grave = False
    is_always_done = False  # `done` is true even if no event was logged
    page = "core/web/action.html"
    result_page = ""  # shows what `perform` gave, such as a secret that no session may hold

    def __init__(self, actor: Actor, target: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, auto_id=f"{type(self).__name__.lower()}-%s", **kwargs)
        self.actor, self.target, self._is_prefilled = actor, target, bool(self.initial)
        self.prepare()

    def prepare(self) -> None:
        """Fit choices and initial values to the target."""

    def perform(self) -> Any:
        """Call the service. May give an address to go to, in place of the one it came from."""
        raise NotImplementedError

    def premise(self) -> object:
        """The state, besides the form's fields, that must not have changed since the page loaded.

        An example is the fix that the form would land.
        """
        return getattr(self.target, "pk", None)  # a merge puts another record at one address

    def unit_of(self, name: str) -> str:
        """Name the group of fields that this one must change with.

        Two people's changes within one group are never mixed.
        """
        return name

    @property
    def shown(self) -> str:
        """The hidden field that says what this page showed."""
        return self._stored.as_input()

    @cached_property
    def _stored(self) -> stale.Shown:
        plain = type(self)(self.actor, self.target) if self._is_prefilled else self
        return stale.Shown.of(plain, self.premise())

    def full_clean(self) -> None:
        faults = stale.rebase(self, self._stored, self.unit_of) if self.is_bound else []
        super().full_clean()
        for name, fault in faults:
            self.status = 409
            self.add_error(name, fault)

    @property
    def edited(self) -> dict[str, Any]:
        """The cleaned values that were sent and differ from what is stored."""
        names = stale.differing(self, self._stored)
        return {name: value for name, value in self.cleaned_data.items() if name in names}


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
                logged: list[Event] = []
                with events.watching(logged.append), _alone(form):
                    onward = form.perform()
                if form.result_page:
                    return render(request, form.result_page, {"result": onward, "back": back})
                if not (logged or form.is_always_done):
                    say_nothing_changed(request)
                elif form.done:
                    messages.success(request, form.done)
                return redirect(onward if isinstance(onward, str) else back)
    else:
        form = actions[name](actor, target, initial=request.GET.dict())
    context = {"form": form, "back": back, "subject": subject}
    return render(request, form.page, context, status=form.status)


def say_nothing_changed(request: HttpRequest) -> None:
    messages.info(request, _("Nothing changed, because it was already so."))


@contextmanager
def _alone(form: Action) -> Iterator[None]:
    """Edits of one record take turns, and each checks that none came in since it was validated."""
    if not (form.is_edit and stale.SHOWN in form.data and isinstance(form.target, Model)):
        yield
        return
    record = form.target
    with transaction.atomic():  # which on SQLite is the lock
        if connection.vendor == "postgresql":
            # Not the row's own lock, which services take after their deployment's.
            with connection.cursor() as cursor:
                name = f"{record._meta.label} {record.pk}"
                cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [name])
        now = type(form)(form.actor, record._meta.model._base_manager.get(pk=record.pk))
        if now.shown != form.shown:
            raise Conflict(_("Someone saved this at the same moment. Check it, and send it again."))
        yield
