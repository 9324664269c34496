"""Narrowing the list of breaks, on its page and in the API."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import Http404

from audit.breaks import selectors
from audit.breaks.kinds import Break, Kind
from audit.grants.selectors import deployments_of, grants
from core.actors import Actor
from core.errors import Refused
from core.web.forms import Form, Number
from incidents.reports import access

STATES = [("", "Standing or ended"), ("standing", "Standing"), ("ended", "Ended")]


class Filter(Form):
    deployment = forms.CharField(required=False)
    grant = Number(required=False)
    kind = forms.ChoiceField(required=False, choices=Kind.choices)
    state = forms.ChoiceField(required=False, choices=STATES)

    def __init__(self, viewer: Actor, query: Mapping[str, Any]) -> None:
        super().__init__(query)
        self.viewer = viewer
        for name, errors in self.errors.items():
            raise Refused(f"The filter “{name}” is wrong. {errors[0]}")

    def of_any_kind(self) -> list[Break]:
        asked, among = self.cleaned_data, access.deployments(self.viewer)
        if asked["deployment"] and not (among := among.filter(slug=asked["deployment"])):
            raise Http404
        if asked["grant"]:
            if not (grant := grants(self.viewer).filter(pk=asked["grant"]).first()):
                raise Http404
            among = among.filter(pk__in=deployments_of(grant).values("pk"))
        unwanted = {"standing": True, "ended": False}.get(asked["state"])
        found = selectors.breaks(
            self.viewer, among if asked["deployment"] or asked["grant"] else None
        )
        return [item for item in found if bool(item.outcome) is not unwanted]

    def of_its_kind(self, found: list[Break]) -> list[Break]:
        return [item for item in found if self.cleaned_data["kind"] in ("", item.kind)]

    def found(self) -> list[Break]:
        return self.of_its_kind(self.of_any_kind())
