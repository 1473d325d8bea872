"""Trust rules, which let in an issuer's JWTs, or requests with no token."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ._generated import operations
from ._grants import Grant, read_with_grants, spell_grants
from ._sending import Plan, Settings, call
from ._wire import Duration, given


@dataclass(frozen=True, kw_only=True)
class TrustRule:
    name: str
    grants: tuple[Grant, ...]
    issuer: str | None = None
    claims: dict[str, str | list[str]] = field(default_factory=dict)
    any_subject: bool = False
    jwks: dict[str, Any] | None = None
    public: bool = False
    mint: float | None = None
    rate: int | None = None
    default_ttl: float | None = None


def create_trust(
    settings: Settings,
    name: str,
    *,
    grants: Iterable[Grant],
    issuer: str | None = None,
    claims: Mapping[str, str | Sequence[str]] | None = None,
    any_subject: bool = False,
    jwks: Mapping[str, Any] | None = None,
    public: bool = False,
    mint: Duration | None = None,
    rate: int | None = None,
    default_ttl: Duration | None = None,
) -> Plan[TrustRule]:
    """Lets in the JWTs of `issuer` that have these `claims` or, with `public`, reads with no token."""
    callers = given(issuer=issuer, claims=claims, any_subject=any_subject, jwks=jwks, public=public)
    rights = spell_grants(grants) | given(mint=mint, rate=rate, default_ttl=default_ttl)
    data = yield from call(settings, operations.TRUST_CREATE, {"name": name} | callers | rights)
    return read_with_grants(TrustRule, data)


def trusts(settings: Settings) -> Plan[list[TrustRule]]:
    """The trust rules."""
    data = yield from call(settings, operations.TRUST_LIST, {})
    return [read_with_grants(TrustRule, rule) for rule in data["rules"]]


def drop_trust(settings: Settings, name: str) -> Plan[TrustRule]:
    """Ends a rule within 10 seconds, and returns it as it was."""
    return read_with_grants(TrustRule, (yield from call(settings, operations.TRUST_DROP, {"name": name})))
