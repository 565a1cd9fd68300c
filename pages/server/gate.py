"""What every request passes through: checks of Host, Origin and key, and headers that confine the page."""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pages.server.access import KEY_COOKIE, VISITOR_COOKIE, access, prefix, redeem

HEADERS = {
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "frame-ancestors 'self'; form-action 'self'; base-uri 'self'; object-src 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
YEAR = 365 * 24 * 3600


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        request = HTTPConnection(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if "text/html" in request.headers.get("accept", ""):  # a page, also when it is not modified
                    visitor = request.cookies.get(VISITOR_COOKIE, "")
                    headers.append(
                        "Set-Cookie",
                        _cookie(VISITOR_COOKIE, visitor if is_visitor(visitor) else secrets.token_hex(16)),
                    )
            await send(message)

        answer = _answer(request)
        if answer is None:
            if "origin" in request.headers:  # checked here; Streamlit would ask the internet about a proxy's
                MutableHeaders(scope=scope)["origin"] = (
                    f"{request.url.scheme.replace('ws', 'http')}://{request.headers['host']}"
                )
            await self.app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await answer(scope, receive, send_with_headers)


def is_visitor(cookie: object) -> bool:
    return isinstance(cookie, str) and len(cookie) == 32 and cookie.isascii() and cookie.isalnum()


def _answer(request: HTTPConnection) -> Response | None:
    """The gate's own answer, or None to let the request through."""
    rules, host = access(), request.headers.get("host", "").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not rules.knows_host(name):
        return PlainTextResponse("This server does not answer to that name. Add it to EIGENLENS_HOSTS.", 421)
    if rules.private and ("x-forwarded-for" in request.headers or "forwarded" in request.headers):
        return PlainTextResponse(
            "This server is for one computer. Behind a proxy, set EIGENLENS_PUBLIC_URL.", 421
        )
    origin = request.headers.get("origin")
    if origin is not None and origin.lower().partition("://")[2] not in (
        host,
        urlsplit(rules.public_url).netloc.lower() or host,
    ):
        return PlainTextResponse("Requests from other sites are refused.", 403)
    if (query := redeem(request.query_params.get("once", ""))) is not None:
        return RedirectResponse(f"{prefix()}/?{query}", 303)
    if rules.is_key(request.query_params.get("key", "")):
        rest = request.url.remove_query_params("key")
        path = "/" + rest.path.lstrip("/\\")
        response = RedirectResponse(f"{path}?{rest.query}" if rest.query else path, 303)
        response.headers.append("Set-Cookie", _cookie(KEY_COOKIE, str(rules.key)))
        return response
    reading = (
        request.scope.get("method", "GET") in ("GET", "HEAD") and "/_stcore/metrics" not in request.url.path
    )
    return (
        None
        if reading or rules.admits(request.cookies)
        else PlainTextResponse("This needs the access key.", 403)
    )


def _cookie(name: str, value: str) -> str:
    secure = "; Secure" if access().public_url.startswith("https") else ""
    return f"{name}={value}; Max-Age={YEAR}; Path={prefix() or '/'}; HttpOnly; SameSite=Lax{secure}"
