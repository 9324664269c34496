"""What every API route shares: authentication, size limits and errors."""

import json
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions, parsers, permissions
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts.selectors import actor_for, actor_for_key
from core.actors import PUBLIC, Actor
from core.errors import TooLarge
from core.web.outages import refusal_for
from core.web.pages import MAX_ID

MAX_IDS = 500  # in one list


def viewer_of(request: Request) -> Actor:
    actor: Any = request.auth
    return actor or PUBLIC


def credential(request: Request, scheme: str) -> str | None:
    given, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if given.lower() == scheme else None


class KeyAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor] | None:
        secret = credential(request, "bearer")
        if secret is None:
            return None
        if actor := actor_for_key(secret):
            return None, actor
        raise exceptions.AuthenticationFailed("This API key is unknown or revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = KeyAuthentication
    name = "apiKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class SessionAuthentication(authentication.SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor] | None:
        found = super().authenticate(request)
        return (found[0], actor_for(found[0])) if found else None


class SessionScheme(OpenApiAuthenticationExtension):
    target_class = SessionAuthentication
    name = "session"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME}


class Identified(permissions.BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return request.auth is not None


class JSONParser(parsers.BaseParser):
    """Reads no more than the limit. For a parser of its own kind, DRF reads all the body first."""

    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        view = (parser_context or {}).get("view")
        limit = getattr(view, "max_json_bytes", settings.MAX_JSON_BYTES)
        body = stream.read(limit + 1)
        if len(body) > limit:
            raise TooLarge(f"A JSON body may be at most {limit:,} bytes.")
        try:
            # Python's own encoder writes NaN for a missing number.
            return json.loads(body or b"{}", parse_constant=lambda name: None)
        except ValueError as error:
            raise exceptions.ParseError(f"JSON parse error - {error}") from None
        except RecursionError:
            raise exceptions.ParseError("The JSON is nested too deeply.") from None


class Id(s.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_ID, **kwargs)


def parsed(serializer: type[s.Serializer[Any]], request: Request) -> dict[str, Any]:
    given = serializer(data=request.data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


def handle_error(error: Exception, context: dict[str, Any]) -> Response | None:
    # DRF's views import this module through the settings, so it cannot import them at the top.
    from rest_framework.views import exception_handler

    if refusal := refusal_for(error):
        body: Any = {refusal.field: [str(refusal)]} if refusal.field else {"detail": str(refusal)}
        wait = {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else {}
        return Response(_encodable(body), status=refusal.status, headers=wait)
    if response := exception_handler(error, context):
        response.data = _encodable(response.data)
    return response


def _encodable(body: Any) -> Any:
    """Replace the characters in an error's body that UTF-8 cannot encode.

    An error may quote what was sent, and JSON can carry a lone surrogate, which UTF-8 cannot.
    """
    return json.loads(json.dumps(body, ensure_ascii=False, default=str).encode(errors="replace"))


def optional(help_text: str | None = None) -> s.CharField:
    return s.CharField(required=False, allow_blank=True, allow_null=True, help_text=help_text)


def one_of(values: Any, help_text: str | None = None) -> s.ChoiceField:
    return s.ChoiceField(values.choices, required=False, allow_null=True, help_text=help_text)


def ids(**kwargs: Any) -> s.ListField:
    return s.ListField(child=Id(), max_length=MAX_IDS, **kwargs)
