"""One HTML file with linked panels, which opens with no server and no network."""

import json
import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from importlib.resources import files

from jinja2 import Environment, PackageLoader

from eigenlens.figures import blocks
from eigenlens.figures.blocks import Block, Heading, Text
from eigenlens.workspace.exports.slides import slide
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.scenes.scene import Scene

MODULES = (
    "dom",
    "geometry",
    "downloads",
    "brush",
    "paint",
    "plot",
    "saving",
    "legend",
    "panel",
    "blocks",
    "slides",
    "report",
)
LIBRARIES = ("eigenlens", "numpy", "scipy", "scikit-learn", "umap-learn")


def report(name: str, steps: Sequence[tuple[Scene | list[Block], View]]) -> bytes:
    """`name` is the title of a report of several steps."""
    blobs: dict[bytes, str] = {}

    def publish(content: bytes) -> str:
        return blobs.setdefault(content, f"embedded:{len(blobs)}")

    slides = [slide(scene, view, publish, quality=True) for scene, view in steps]
    for content, (scene, _) in zip(slides, steps, strict=True):
        if isinstance(scene, Scene):
            content["below"] += blocks.to_plain([Heading("Methods"), Text(methods_paragraph(scene), "")])
    addresses = [publish(json.dumps(content).encode()) for content in slides]
    web = files("eigenlens.figures") / "web"
    script = "\n".join((web / f"{module}.js").read_text("utf-8") for module in MODULES)
    templates = Environment(loader=PackageLoader("eigenlens.figures", "web"), autoescape=True)
    page = templates.get_template("report.html").render(
        title=slides[0]["title"] if len(steps) == 1 else name,
        slides=addresses,
        blobs={address: b64encode(content).decode() for content, address in blobs.items()},
        style=(web / "figures.css").read_text("utf-8"),
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
        # The modules' names are unique, so one scope does for all.
        script=re.sub(r"(?m)^import .*$|^export ", "", script),
    )
    return page.encode()


def methods_paragraph(scene: Scene) -> str:
    dataset, prepared = scene.context.dataset, scene.context.prepared
    rows, columns = prepared.values.shape
    sentences = [
        f"{dataset.name} was analysed as {rows:,} rows x {columns:,} columns.",
        *dataset.notes,
        *prepared.notes,
    ]
    for result in scene.results:
        settings = [f"{name} {value}" for name, value in asdict(result.params).items() if value != ""]
        if result.method.seeded:
            settings.append(f"seed {result.seed}")
        sentences += [f"{result.method.title} used {', '.join(settings)}.", *result.own_notes]
    return " ".join(
        [*sentences, f"Written with {', '.join(f'{name} {version(name)}' for name in LIBRARIES)}."]
    )
