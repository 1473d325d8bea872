"""Scoped tokens."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ._generated import operations
from ._reading import read_record
from ._sending import Plan, Settings, call
from ._wire import Duration, Key, given, keys

Access = Literal["read", "write", "admin"]


@dataclass(frozen=True, kw_only=True)
class Token:
    name: str
    access: Access
    prefix: str = ""
    created: datetime | None = None
    expires: datetime | None = None
    default_ttl: float | None = None
    grace_until: datetime | None = None
    """Until when the secret from before a rotation still works."""
    token: str = field(default="", repr=False)
    """The secret, which only `create_token` and `rotate_token` show."""


def create_token(
    settings: Settings,
    name: str,
    access: Access,
    *,
    prefix: Key | None = None,
    ttl: Duration | None = None,
    default_ttl: Duration | None = None,
) -> Plan[Token]:
    """Creates a token. `ttl` is its own life, and `default_ttl` that of its puts that name none."""
    fields = given(name=name, access=access, ttl=ttl, default_ttl=default_ttl) | keys(prefix=prefix)
    return read_record(Token, (yield from call(settings, operations.TOKEN_CREATE, fields)))


def tokens(settings: Settings) -> Plan[list[Token]]:
    """The tokens that work, without their secrets."""
    data = yield from call(settings, operations.TOKEN_LIST, {})
    return [read_record(Token, token) for token in data["tokens"]]


def rotate_token(settings: Settings, name: str, *, grace: Duration | None = None) -> Plan[Token]:
    """Gives a token a new secret. The old one works for `grace`, which is an hour by default and may be 0."""
    return read_record(Token, (yield from call(settings, operations.TOKEN_ROTATE, given(name=name, grace=grace))))


def revoke_token(settings: Settings, name: str) -> Plan[None]:
    """Revokes a token, which stops within 10 seconds."""
    yield from call(settings, operations.TOKEN_REVOKE, {"name": name})


def whoami(settings: Settings) -> Plan[Token]:
    """This client's own token, without its secret."""
    return read_record(Token, (yield from call(settings, operations.WHOAMI, {})))
