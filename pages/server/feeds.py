"""Bytes that a page's scripts fetch, at unguessable addresses. Each ends with its link or project."""

import asyncio
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from weakref import WeakValueDictionary

from cachetools import TTLCache
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from eigenlens.workspace.projects.tab import is_live
from eigenlens.workspace.running.failures import explain
from pages.server.access import prefix
from pages.server.lifespan import workspace

Answer = Callable[[Mapping[str, str]], bytes | None]
"""Takes the query. None means "nothing new yet", and the request is held until there is."""

HOLD_SECONDS, POLL_SECONDS = 5, 0.015
MOST_BYTES, LEAST_WEIGHT, LASTING_SECONDS = 1e9, 100_000, 12 * 3600


@dataclass(frozen=True)
class Feed:
    holder: str | None
    """The link or project whose data this gives away, if it gives any."""
    content: Answer | bytes

    @property
    def is_live(self) -> bool:
        return self.holder is None or is_live(workspace().store, self.holder)


def _weight(feed: Feed) -> int:
    return max(len(feed.content), LEAST_WEIGHT) if isinstance(feed.content, bytes) else LEAST_WEIGHT


_feeds: TTLCache[str, Feed] = TTLCache(MOST_BYTES, LASTING_SECONDS, getsizeof=_weight)
_lent: WeakValueDictionary[str, Feed] = WeakValueDictionary()
_lock = threading.Lock()


def publish(feed: Feed, *name: object, lent: bool = False) -> str:
    """An address for the feed. The same name must always mean the same content.

    One that is `lent` lasts only while the caller holds on to it, which suits a feed that holds much memory.
    """
    token = workspace().store.token("feed", str(feed.holder), *map(str, name))
    with _lock:
        (_lent if lent else _feeds)[token] = feed
    return f"{prefix()}/eigenlens/feed/{token}"


def feed_at(token: str) -> Feed | None:
    with _lock:
        feed = _feeds.get(token) or _lent.get(token)
    return feed if feed and feed.is_live else None


async def serve_feed(request: Request) -> Response:
    token, deadline = request.path_params["token"], time.monotonic() + HOLD_SECONDS
    while feed := feed_at(token):
        answer = feed.content
        try:
            content = (
                answer if isinstance(answer, bytes) else await run_in_threadpool(answer, request.query_params)
            )
        except Exception as error:
            return PlainTextResponse(explain(error).message, 422)
        if content is not None and feed.is_live:  # a file may take long enough to be revoked meanwhile
            return Response(
                content, media_type="application/octet-stream", headers={"Cache-Control": "no-store"}
            )
        if time.monotonic() > deadline or await request.is_disconnected():
            return Response(status_code=204)
        await asyncio.sleep(POLL_SECONDS)
    return Response(status_code=404)
