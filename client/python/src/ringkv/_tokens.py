"""Scoped and minted tokens."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ._generated import operations
from ._grants import Grant, read_with_grants, spell_grants
from ._sending import Plan, Settings, call
from ._wire import Duration, Key, given, keys

Access = Literal["read", "write", "admin"]


@dataclass(frozen=True, kw_only=True)
class Token:
    name: str
    access: Access
    """The highest of its grants."""
    prefix: str = ""
    grants: tuple[Grant, ...] = ()
    mint: float | None = None
    """The longest life, in seconds, that it may give a token that it mints."""
    rate: int | None = None
    """How many writes it may make in a minute."""
    created: datetime | None = None
    expires: datetime | None = None
    default_ttl: float | None = None
    grace_until: datetime | None = None
    """Until when the secret from before a rotation still works."""
    token: str = field(default="", repr=False)
    """The secret, which only `create_token`, `rotate_token` and `mint_token` show."""


def create_token(
    settings: Settings,
    name: str,
    access: Access | None = None,
    *,
    prefix: Key | None = None,
    grants: Iterable[Grant] | None = None,
    mint: Duration | None = None,
    rate: int | None = None,
    ttl: Duration | None = None,
    default_ttl: Duration | None = None,
) -> Plan[Token]:
    """Creates a token with `grants`, or with `access` to one `prefix`.

    `ttl` is its own life, and `default_ttl` that of its puts that name none.
    """
    fields = given(name=name, access=access, mint=mint, rate=rate, ttl=ttl, default_ttl=default_ttl)
    fields |= keys(prefix=prefix) | spell_grants(grants)
    return read_with_grants(Token, (yield from call(settings, operations.TOKEN_CREATE, fields)))


def tokens(settings: Settings) -> Plan[list[Token]]:
    """The tokens that work, without their secrets."""
    data = yield from call(settings, operations.TOKEN_LIST, {})
    return [read_with_grants(Token, token) for token in data["tokens"]]


def rotate_token(settings: Settings, name: str, *, grace: Duration | None = None) -> Plan[Token]:
    """Gives a token a new secret. The old one works for `grace`: by default an hour, or the token's `mint`."""
    data = yield from call(settings, operations.TOKEN_ROTATE, given(name=name, grace=grace))
    return read_with_grants(Token, data)


def revoke_token(settings: Settings, name: str) -> Plan[None]:
    """Revokes a token, which stops within 10 seconds."""
    yield from call(settings, operations.TOKEN_REVOKE, {"name": name})


def mint_token(
    settings: Settings, subject: str | None = None, *, grants: Iterable[Grant], ttl: Duration, rate: int | None = None
) -> Plan[Token]:
    """Makes a short-lived token with some of this client's rights. A client that sends a JWT gives no subject."""
    fields = given(subject=subject, ttl=ttl, rate=rate) | spell_grants(grants)
    return read_with_grants(Token, (yield from call(settings, operations.TOKEN_MINT, fields)))


def end_token(settings: Settings, subject: str | None = None) -> Plan[None]:
    """Ends this client's own minted token, or all that it has minted for a subject, within 10 seconds."""
    yield from call(settings, operations.TOKEN_END, given(subject=subject))


def whoami(settings: Settings) -> Plan[Token]:
    """This client's own token, without its secret."""
    return read_with_grants(Token, (yield from call(settings, operations.WHOAMI, {})))
