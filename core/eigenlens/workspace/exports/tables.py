"""The tables of a scene, for taking away."""

import numpy as np
import pandas as pd

from eigenlens.analysis.comparison import MEASURES
from eigenlens.figures import frames
from eigenlens.methods.result import Result
from eigenlens.workspace.scenes.pictures import Picture
from eigenlens.workspace.scenes.scene import Scene

DRAWN = "picture"
"""The name of the table of coordinates as they are drawn."""


def table_names(picture: Picture) -> list[str]:
    result = picture.fitted.result
    return [*result.tables, DRAWN] if result else []


def table(picture: Picture, name: str) -> pd.DataFrame:
    """One with a line for each row also gets the rows' labels."""
    result = picture.fitted.result
    assert result
    found = _drawn(result, picture) if name == DRAWN else result.tables[name]
    dataset = result.dataset
    if found.index.name != (dataset.id_name or "row") or not found.index.equals(result.row_ids):
        return found
    labels = dataset.annotations.drop(columns=list(dataset.ignored)).iloc[result.prepared.rows]
    return pd.concat([found, labels.set_axis(found.index).convert_dtypes()], axis=1)  # code 1, not 1.0


def _drawn(result: Result, picture: Picture) -> pd.DataFrame:
    coordinates = result.picture(picture.axes)
    titles = frames.axis_titles(result, picture.axes)
    return result.by_row(coordinates, titles[: coordinates.shape[1]])


def selected_rows(scene: Scene) -> pd.DataFrame:
    """With their labels, and their features or text."""
    context = scene.context
    rows, dataset = context.prepared.rows[np.flatnonzero(context.selected)], context.dataset
    parts = [dataset.annotations.iloc[rows], context.presenter.content(rows)]
    return pd.concat(parts, axis=1).rename_axis(dataset.id_name or "row")


def all_tables(scene: Scene) -> dict[str, pd.DataFrame]:
    """The notes, the quality table, and every table of every result, under names that suit sheets."""
    pictures = [(picture, picture.fitted.result) for picture in scene.measured if picture.fitted.result]
    notes = [
        (number, result.title, note)
        for number, (_, result) in enumerate(pictures, start=1)
        for note in result.notes or [""]
    ]
    tables = {"notes": pd.DataFrame(notes, columns=["result", "method", "note"]).set_index("result")}
    if scene.comparison:
        measures = scene.comparison.table.dropna(axis=1, how="all")
        tables["quality"] = measures.rename(columns=lambda name: MEASURES[name].title)
    for number, (picture, result) in enumerate(pictures, start=1):
        tables |= {
            f"{number} {result.method.key} {name}": table(picture, name) for name in table_names(picture)
        }
    return tables
