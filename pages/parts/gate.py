"""What every request passes through: a cookie that tells visitors apart, and headers that confine the
page.
"""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

VISITOR_COOKIE = "eigenlens_visitor"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
YEAR = 365 * 24 * 3600


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if headers.get("content-type", "").startswith("text/html"):
                    visitor = HTTPConnection(scope).cookies.get(VISITOR_COOKIE, "")
                    visitor = visitor if visitor.isalnum() else secrets.token_hex(16)
                    headers.append(
                        "Set-Cookie",
                        f"{VISITOR_COOKIE}={visitor}; Max-Age={YEAR}; Path=/; HttpOnly; SameSite=Lax",
                    )
            await send(message)

        await self.app(scope, receive, send_with_headers)
