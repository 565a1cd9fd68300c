"""SVD: its forms, the singular values, the error at each rank, and a photo compressed."""

import pandas as pd

from eigenlens.analysis.numerical_rank import NumericalRank
from eigenlens.figures import charts, markup
from eigenlens.figures.blocks import Block, Chart, Columns, Heading, Html, Metric, Problem, Table, Text, notes
from eigenlens.methods.result import Result
from eigenlens.workspace.scenes.context import Context, unfinished
from eigenlens.workspace.scenes.pages.layout import CAPTIONED_HEIGHT, Layout, row_beside_model
from eigenlens.workspace.scenes.pictures import Fitted
from eigenlens.workspace.tasks.advice import FindNumericalRank
from eigenlens.workspace.tasks.quality import CompressPhoto


def is_whole_photo(context: Context) -> bool:
    return bool(context.stored.photo_shape) and context.prepared.values.shape == context.stored.values.shape


def photo_blocks(context: Context, fitted: Fitted) -> list[Block]:
    """The photo beside its compression. The last pair stays until the next is ready."""
    if fitted.job is None:
        return [Problem(fitted.problem)]
    task = CompressPhoto(fitted.job)
    last = context.fetcher.latest(f"photo {task.job.data.key}", task, context.need(task, 0.3) is not None)
    found = context.need(last) if last and not context.fetcher.failure(task) else None
    if found is None:
        return unfinished(context.fetcher, task, "Compressing")
    metrics = [
        Metric("Storage", f"{found.storage:.1%}", "Numbers in U, S and V, over numbers in the photo."),
        Metric("PSNR", f"{found.psnr:.1f} dB", "Peak signal-to-noise ratio. Above 35 is hard to tell apart."),
        Metric("SSIM", f"{found.ssim:.3f}", "Structural similarity. 1 is identical."),
    ]
    name, shrunk = "Original", []
    if (size := context.stored.original_size) and (shape := context.stored.photo_shape):
        name = f"Shrunk to {shape[1]:,} x {shape[0]:,}"
        shrunk = [
            Text(f"The file has {size[1]:,} x {size[0]:,} pixels. All figures compare with the shrunk photo.")
        ]
    pair = markup.pair((found.original, name), (found.rebuilt, f"Rank {found.rank}"))
    return [*shrunk, Columns([[Html(pair)], metrics], [6, 1])]


def _side(context: Context, fitted: Fitted, result: Result) -> list[Block]:
    if is_whole_photo(context):
        return []
    if context.display.svd_side == "components":
        return context.presenter.components(result)
    return [
        Chart("values", charts.singular_values(result), CAPTIONED_HEIGHT),
        Text("Nothing is centred, so the first component mostly describes the average row."),
    ]


def _details(context: Context, fitted: Fitted, result: Result) -> list[Block]:
    values = result.tables["singular_values"]
    forms = context.show(
        FindNumericalRank(context.data.prepare),
        "Finding the numerical rank",
        lambda found: _forms(result, found),
    )
    errors = charts.curves({"SVD": (values.index, values["relative error"])}, "|X − X̂| / |X|", result.rank)
    left = [Heading("X = U S Vᵀ"), *forms, Table(values, 170, "%.4g")]
    blocks = [
        *notes(result.own_notes),
        Columns([left, [Heading("Error at each rank"), Chart("errors", errors)]]),
    ]
    if is_whole_photo(context):
        return [*blocks, Heading("Singular values"), Chart("values", charts.singular_values(result))]
    return blocks + row_beside_model(context, result)


def _forms(result: Result, found: NumericalRank) -> list[Block]:
    rows, columns = result.prepared.values.shape
    sizes = {
        "Thin: every singular value": min(rows, columns),
        "Compact: those above rounding": found.rank,
        "Truncated: the largest": result.rank,
    }
    shapes = {
        form: (f"{rows:,} × {size:,}", f"{size:,} × {size:,}", f"{size:,} × {columns:,}")
        for form, size in sizes.items()
        if size
    }
    return [Table(pd.DataFrame.from_dict(shapes, "index", columns=["U", "S", "Vᵀ"])), Text(found.sentence)]


SVD = Layout(_side, _details, side_tabs="svd_side")
