"""What the server offers besides pages: its workspace, scripts, and feeds of bytes for the panels."""

import asyncio
import gc
import threading
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path

from cachetools import LRUCache
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from eigenlens.workspace.store import default_home
from eigenlens.workspace.workspace import Workspace
from pages.parts.gate import Gate

Feed = Callable[[Mapping[str, str]], bytes | None]
"""Takes the query. None means "nothing new yet", and the request is held until there is."""

HOLD_SECONDS = 5

_SCRIPTS = {
    path.name: path
    for folder in (Path(str(files("eigenlens.figures"))) / "web", Path(__file__).parent / "web")
    for path in folder.iterdir()
} | {"plotly.js": Path(str(files("plotly"))) / "package_data" / "plotly.min.js"}
_feeds: LRUCache[str, Feed] = LRUCache(4096)
_lock = threading.Lock()


@cache
def workspace() -> Workspace:
    return Workspace(default_home())


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Workers start, and compile their kernels, before the first visitor arrives."""
    workspace()
    gc.freeze()  # the libraries' objects never die, and walking them would stall every collection
    try:
        yield
    finally:
        workspace().close()


def publish(feed: Feed, *name: object) -> str:
    """An unguessable address for a feed. The same name must always mean the same content."""
    token = workspace().store.token("feed", *map(str, name))
    with _lock:
        _feeds[token] = feed
    return f"eigenlens/feed/{token}"


async def _feed(request: Request) -> Response:
    with _lock:
        feed = _feeds.get(request.path_params["token"])
    if feed is None:
        return Response(status_code=404)
    deadline = time.monotonic() + HOLD_SECONDS
    while time.monotonic() < deadline and not await request.is_disconnected():
        if (content := await run_in_threadpool(feed, request.query_params)) is not None:
            return Response(
                content, media_type="application/octet-stream", headers={"Cache-Control": "no-store"}
            )
        await asyncio.sleep(0.015)
    return Response(status_code=204)


async def _script(request: Request) -> Response:
    path = _SCRIPTS.get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    kind = "text/css" if path.suffix == ".css" else "text/javascript"
    return FileResponse(path, media_type=kind, headers={"Cache-Control": "no-cache"})


ROUTES = [Route("/eigenlens/feed/{token}", _feed), Route("/eigenlens/web/{name}", _script)]
MIDDLEWARE = [Middleware(Gate)]
