"""What the server offers besides pages: its workspace, scripts, and feeds of bytes for the panels."""

import asyncio
import gc
import logging
import os
import sqlite3
import sys
import threading
import time
import webbrowser
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path

import streamlit as st
from cachetools import TTLCache
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from eigenlens.errors import InputError
from eigenlens.workspace.running.failures import log
from eigenlens.workspace.storage.store import default_home
from eigenlens.workspace.workspace import Workspace
from pages.server.access import access, prefix
from pages.server.gate import Gate

Feed = Callable[[Mapping[str, str]], bytes | None]
"""Takes the query. None means "nothing new yet", and the request is held until there is."""

HOLD_SECONDS = 5

_SCRIPTS = {
    path.name: path
    for folder in (Path(str(files("eigenlens.figures"))) / "web", Path(__file__).parents[1] / "parts" / "web")
    for path in folder.iterdir()
} | {"plotly.js": Path(str(files("plotly"))) / "package_data" / "plotly.min.js"}


def _weight(feed: Feed | bytes) -> int:
    return max(len(feed) if isinstance(feed, bytes) else 0, 100_000)


_feeds: TTLCache[str, Feed | bytes] = TTLCache(1e9, 12 * 3600, getsizeof=_weight)
_lock = threading.Lock()


@cache
def workspace() -> Workspace:
    return Workspace(default_home(), os.environ.get("EIGENLENS_SCHEDULER") or None)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Workers start, and compile their kernels, before the first visitor arrives."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        workspace()
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(2)  # raising here would bury the message in the web server's traceback
    print(f"\n  Eigenlens is at {access().address()}\n", flush=True)
    if not st.get_option("server.headless"):
        threading.Timer(0.3, webbrowser.open, [access().address()]).start()
    gc.freeze()  # the libraries' objects never die, and walking them would stall every collection
    try:
        yield
    finally:
        workspace().close()


def publish(feed: Feed | bytes, *name: object) -> str:
    """An unguessable address for a feed. The same name must always mean the same content."""
    token = workspace().store.token("feed", *map(str, name))
    with _lock:
        _feeds[token] = feed
    return f"{prefix()}/eigenlens/feed/{token}"


async def _feed(request: Request) -> Response:
    with _lock:
        feed = _feeds.get(request.path_params["token"])
    if feed is None:
        return Response(status_code=404)
    deadline = time.monotonic() + HOLD_SECONDS
    while time.monotonic() < deadline and not await request.is_disconnected():
        content = feed if isinstance(feed, bytes) else await run_in_threadpool(feed, request.query_params)
        if content is not None:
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


def _health(_: Request) -> Response:
    runner = workspace().runner
    try:
        workspace().store.link("")
    except (sqlite3.Error, OSError):
        return JSONResponse({"status": "the store cannot be read"}, 503)
    running = sum(slot.task is not None for slot in runner.slots)
    return JSONResponse({"status": "ok", "running": running, "waiting": len(runner.queue)})


ROUTES = [
    Route(f"{prefix()}/eigenlens/feed/{{token}}", _feed),
    Route(f"{prefix()}/eigenlens/web/{{name}}", _script),
    Route(f"{prefix()}/eigenlens/health", _health),
]
MIDDLEWARE = [Middleware(Gate)]
