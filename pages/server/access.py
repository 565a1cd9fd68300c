"""Who may do what. A server that others can reach needs a key for everything but opening a link."""

import hmac
import ipaddress
import secrets
import socket
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlencode, urlsplit

import streamlit as st

from eigenlens.environment import environment
from eigenlens.workspace.storage.store import Store

KEY_COOKIE, VISITOR_COOKIE = "eigenlens_key", "eigenlens_visitor"


def prefix() -> str:
    """The path that the whole app lives under: "" or "/some/path"."""
    return "".join(f"/{part}" for part in st.get_option("server.baseUrlPath").split("/") if part)


def _ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = _ip(host)
    return address.is_loopback if address else host == "localhost"


@dataclass(frozen=True)
class Access:
    private: bool
    """Only this computer can reach the server."""
    key: str | None
    public_url: str
    hosts: frozenset[str]

    def admits(self, cookies: Mapping[str, str]) -> bool:
        return self.key is None or self.is_key(str(cookies.get(KEY_COOKIE, "")))

    def is_key(self, text: str) -> bool:
        return self.key is not None and hmac.compare_digest(text.encode(), self.key.encode())

    def knows_host(self, host: str) -> bool:
        """A strange name that resolves here is how a web page reaches a local server.

        An address cannot be that.
        """
        return is_loopback(host) or (not self.private and (_ip(host) is not None or host in self.hosts))

    def address(self, **query: str) -> str:
        """Where to open the dashboard, with the key if one is needed."""
        host = st.get_option("server.address") or "0.0.0.0"
        if host in ("0.0.0.0", "::"):
            host = socket.gethostname()
        elif ":" in host:
            host = f"[{host}]"
        scheme = "https" if st.get_option("server.sslCertFile") else "http"
        base = self.public_url or f"{scheme}://{host}:{st.get_option('server.port')}{prefix()}"
        query = {"key": self.key, **query} if self.key else query
        return f"{base}/?{urlencode(query)}" if query else f"{base}/"


_once: dict[str, str] = {}


def single_use(address: str) -> str:
    """An address that leads to this one, once. Other accounts can read what a browser was started with."""
    base, _, query = address.partition("?")
    _once[token := secrets.token_urlsafe()] = query
    return f"{base}?once={token}"


def redeem(token: str) -> str | None:
    """The query that a single-use address stands for."""
    return _once.pop(token, None)


@cache
def access() -> Access:
    """Read from how the server really listens, so it holds however the server was started."""
    settings = environment()
    public_url = settings.public_url.rstrip("/")
    listening = st.get_option("server.address") or ""
    # Under another ASGI server, Streamlit's own setting says nothing of the socket.
    by_streamlit = "streamlit.web.cli" in sys.modules
    private = by_streamlit and is_loopback(listening) and not public_url
    key = settings.key or (None if private or settings.open else Store(settings.home).token("key"))
    own, extra = socket.gethostname(), settings.hosts.replace(",", " ").split()
    names = [own, f"{own}.local", listening, urlsplit(public_url).hostname or "", *extra]
    return Access(private, key, public_url, frozenset(name.lower() for name in names if name))
