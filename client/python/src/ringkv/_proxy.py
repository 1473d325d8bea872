"""Which proxy the environment names for a URL, by the rules of Go's net/http."""

import ipaddress
import os

import httpx

_Address = ipaddress.IPv4Address | ipaddress.IPv6Address


def proxy_for(url: str) -> httpx.Proxy | None:
    """HTTP_PROXY or HTTPS_PROXY, by the URL's scheme, unless the host is on loopback or in NO_PROXY."""
    target = httpx.URL(url)
    name = f"{target.scheme.upper()}_PROXY"
    proxy = _variable(name)
    if not proxy or _is_loopback(target.host):
        return None
    if name == "HTTP_PROXY" and os.environ.get("REQUEST_METHOD"):  # under CGI, a visitor's header sets it
        return None
    if any(_exempts(rule.strip(), target) for rule in _variable("NO_PROXY").lower().split(",")):
        return None
    try:
        return httpx.Proxy(proxy if "://" in proxy else "http://" + proxy)
    except (ValueError, httpx.InvalidURL):
        # The value is not shown: it may hold a password.
        raise ValueError(f"{name} must be a URL that starts with http://, https:// or socks5://") from None


def _variable(name: str) -> str:
    return os.environ.get(name) or os.environ.get(name.lower(), "")


def _address(host: str) -> _Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return host == "localhost" or (address is not None and address.is_loopback)


def _exempts(rule: str, target: httpx.URL) -> bool:
    """A rule is `*`, a network, or an address or a domain with an optional port. Any other matches nothing."""
    if rule == "*":
        return True
    host, port = _split_port(rule)
    target_port = target.port or (443 if target.scheme == "https" else 80)
    if not host or port not in ("", str(target_port)):
        return False
    address = _address(target.host)
    if address is not None:
        try:
            return address in ipaddress.ip_network(host, strict=False)
        except ValueError:
            return False
    if host.startswith((".", "*.")):  # the subdomains alone
        return target.host.endswith(host.removeprefix("*"))
    return target.host == host or target.host.endswith("." + host)


def _split_port(rule: str) -> tuple[str, str]:
    is_bare_ipv6 = rule.count(":") > 1 and "]:" not in rule
    if is_bare_ipv6 or ":" not in rule:
        return rule.strip("[]"), ""
    host, _, port = rule.rpartition(":")
    return host.strip("[]"), port
