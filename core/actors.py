"""Who is acting or looking. Every service takes an actor, and every selector a viewer."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from core.errors import Forbidden
from core.extensions import members
from core.rights import Right

if TYPE_CHECKING:
    from core.models import User


@dataclass(frozen=True)
class AccessSource:
    """Access that a higher app gives, beyond memberships and organisations' keys."""

    deployments: Callable[["User"], Iterable[int]] = lambda user: ()  # that a user audits
    organisations: Callable[["User"], Iterable[int]] = lambda user: ()  # likewise
    actor_for_key: Callable[[str], "Actor | None"] = lambda hashed: None


@dataclass(frozen=True)
class Actor:
    label: str  # how the log names them: never a name or an address
    user: "User | None" = None
    is_operator: bool = False
    is_researcher: bool = False
    rights: Mapping[int, frozenset[str]] = field(default_factory=dict)  # by organisation id
    granted: frozenset[int] = frozenset()  # deployments under a current audit grant
    report_id: int | None = None  # the report whose receipt they hold

    @cached_property
    def granted_organisations(self) -> frozenset[int]:
        """Under a current audit grant: the deployers of `granted`, and providers of its models."""
        user, sources = self.user, members(AccessSource)
        return frozenset(pk for source in sources if user for pk in source.organisations(user))

    def organisations(self, right: str = Right.READ) -> list[int]:
        return [pk for pk, rights in self.rights.items() if right in rights]

    def may(self, right: str, organisation_id: int | None) -> bool:
        return self.is_operator or organisation_id in self.organisations(right)

    def require(self, right: str, organisation_id: int | None) -> None:
        if not self.may(right, organisation_id):
            raise Forbidden(f"This needs the “{right}” right in the organisation concerned.")

    def require_operator(self) -> None:
        if not self.is_operator:
            raise Forbidden("Only the operator of this site can do that.")


PUBLIC = Actor("public")
SYSTEM = Actor("system", is_operator=True)  # jobs
COMMAND = Actor("command", is_operator=True)  # someone with a shell on the server


def reporter(report_id: int) -> Actor:
    return Actor("reporter", report_id=report_id)
