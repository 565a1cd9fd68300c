"""One HTML file with linked panels, which opens with no server and no network."""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from importlib.resources import files

from jinja2 import Environment, PackageLoader

from eigenlens.workspace.exports.slides import slide
from eigenlens.workspace.shown import Shown

MODULES = ("dom", "geometry", "link", "paint", "plot", "saving", "legend", "panel", "slides")
LIBRARIES = ("eigenlens", "numpy", "scipy", "scikit-learn", "umap-learn")


def report(steps: Sequence[Shown]) -> bytes:
    blobs: dict[bytes, str] = {}

    def publish(content: bytes) -> str:
        return blobs.setdefault(content, f"embedded:{len(blobs)}")

    web = files("eigenlens.figures") / "web"
    script = "\n".join((web / f"{name}.js").read_text("utf-8") for name in MODULES)
    page = Environment(loader=PackageLoader("eigenlens.figures", "web"), autoescape=True).get_template(
        "report.html"
    )
    return page.render(
        title=steps[0].title if len(steps) == 1 else steps[0].dataset.name,
        slides=[slide(step, publish) | {"methods": methods_paragraph(step)} for step in steps],
        blobs={name: b64encode(content).decode() for content, name in blobs.items()},
        style=(web / "figures.css").read_text("utf-8"),
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
        # The modules' names are unique, so one scope does for all.
        script=re.sub(r"(?m)^import .*$|^export ", "", script),
    ).encode()


def methods_paragraph(shown: Shown) -> str:
    dataset, prepared = shown.dataset, shown.prepared
    rows, columns = prepared.values.shape
    sentences = [
        f"{dataset.name} was analysed as {rows:,} rows x {columns:,} columns.",
        *dataset.notes,
        *prepared.notes,
    ]
    for result in shown.results:
        settings = ", ".join(
            f"{name} {value}" for name, value in asdict(result.params).items() if value != ""
        )
        seed = f", seed {result.seed}" if result.method.seeded else ""
        sentences += [f"{result.method.title} used {settings}{seed}.", *result.own_notes]
    scored = len(shown.qualities[0].queries)
    sentences.append(f"Quality was measured on the pictures as drawn, for {scored:,} of {rows:,} rows.")
    return " ".join(
        [*sentences, f"Written with {', '.join(f'{name} {version(name)}' for name in LIBRARIES)}."]
    )
