"""What the server offers besides pages: feeds, scripts and its health."""

from importlib.resources import files
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from eigenlens.workspace.storage import index
from pages.server.access import prefix
from pages.server.feeds import serve_feed
from pages.server.lifespan import workspace

_SCRIPTS = {
    path.name: path
    for folder in (Path(str(files("eigenlens.figures"))) / "web", Path(__file__).parents[1] / "parts" / "web")
    for path in folder.iterdir()
} | {"plotly.js": Path(str(files("plotly"))) / "package_data" / "plotly.min.js"}


async def _script(request: Request) -> Response:
    path = _SCRIPTS.get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    kind = "text/css" if path.suffix == ".css" else "text/javascript"
    return FileResponse(path, media_type=kind, headers={"Cache-Control": "no-cache"})


def _health(_: Request) -> Response:
    runner = workspace().runner
    try:
        index.children(workspace().store, "")
    except OSError:
        return JSONResponse({"status": "the store cannot be read"}, 503)
    running = sum(worker.task is not None for worker in runner.workers)
    return JSONResponse({"status": "ok", "running": running, "waiting": len(runner.queue)})


ROUTES = [
    Route(f"{prefix()}/eigenlens/feed/{{token}}", serve_feed),
    Route(f"{prefix()}/eigenlens/web/{{name}}", _script),
    Route(f"{prefix()}/eigenlens/health", _health),
]
