"""What every kind of data can show. As written here, a row is a list of numbers under the columns' names."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.analysis.groups import Contrast
from eigenlens.arrays import Array, dense
from eigenlens.data.dataset import Dataset
from eigenlens.figures import answers, charts, markup
from eigenlens.figures.blocks import Block, Chart, Html, Table, Text
from eigenlens.methods.result import Result

MOST_ROWS, MOST_FEATURES, MOST_IGNORED, PREVIEW_ROWS = 5000, 50, 10, 500
BARS_IN_A_ROW, BARS_IN_A_CODE = 8, 12
AVERAGED_ROWS = 2000


@dataclass(frozen=True)
class Equation:
    """basis × code = rebuilt, beside the original: each as HTML."""

    basis: str
    code: str
    rebuilt: str
    original: str
    aspect: float | None = None
    """Height over width, if they are images."""


class Presenter:
    first_page = "compare"
    has_cards = False
    shows_names = False
    """Whether points carry their ids until someone says otherwise."""
    has_terms = False
    """The columns are words, which can be drawn among the rows and searched."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    @property
    def colouring_features(self) -> list[str]:
        """The features that are offered as colours."""
        return []

    def content(self, rows: Array, columns: int | None = None) -> pd.DataFrame:
        """These rows' own cells or text, in all columns or the first few."""
        dataset = self.dataset
        cells = dense(dataset.values[rows][:, :columns])
        return pd.DataFrame(cells, dataset.row_ids[rows], dataset.feature_names[:columns])

    def glimpse(self, rows: Array) -> pd.DataFrame:
        """As much of the content as helps to recognise a row."""
        return pd.DataFrame(index=self.dataset.row_ids[rows])

    def card(self, row: int) -> dict[str, str]:
        """What pointing at a row shows besides its id."""
        return {}

    def rows(self, rows: Array, leading: pd.DataFrame | None = None) -> list[Block]:
        """The rows at these positions of the data set, after any `leading` columns."""
        table = self._labelled(self.glimpse(rows[:MOST_ROWS]), rows[:MOST_ROWS], leading)
        if not table.shape[1]:
            table = table.index.to_frame().set_axis(range(1, len(table) + 1))
        cut = [Text(f"The first {len(table):,} of {len(rows):,} rows.")] if len(table) < len(rows) else []
        return [Table(table, 300, None), *cut]

    def preview(self) -> list[Block]:
        count, features = self.dataset.values.shape
        rows = np.arange(min(count, PREVIEW_ROWS))
        content = self._previewed(rows)
        table = self._labelled(content, rows)
        blocks: list[Block] = [Table(table, 410, None)]
        if len(rows) < count or content.shape[1] == MOST_FEATURES < features:
            blocks.append(
                Text(f"Only this preview is cut to {len(table):,} rows and {table.shape[1]:,} columns.")
            )
        return blocks

    def _previewed(self, rows: Array) -> pd.DataFrame:
        return self.content(rows, MOST_FEATURES)

    def _labelled(
        self, content: pd.DataFrame, rows: Array, leading: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        dataset = self.dataset
        ignored = dataset.annotations.columns.isin(dataset.ignored)
        parts = [
            dataset.annotations.iloc[rows, np.flatnonzero(~ignored)[:MOST_FEATURES]],
            content,
            dataset.annotations.iloc[rows, np.flatnonzero(ignored)[:MOST_IGNORED]],
        ]
        if leading is not None:
            parts.insert(0, leading.set_axis(content.index))
        table = pd.concat(parts, axis=1).set_axis(dataset.row_names[rows])
        return table.loc[:, ~table.columns.duplicated()].rename_axis(dataset.id_name or "row")

    def outliers(self, result: Result, rows: Array, measures: pd.DataFrame) -> list[Block]:
        """`rows` are positions among the result's."""
        return self.rows(result.prepared.rows[rows], measures)

    def components(self, result: Result) -> list[Block]:
        examples = [self._examples(result, index) for index in range(result.rank)]
        return [Html(self._cards(result, examples), scrolls=True), Text(self.component_units(result))]

    def _cards(self, result: Result, examples: list[str]) -> str:
        is_prototype = result.baseline is not None and not self.dataset.has_named_vectors
        return markup.component_cards(result, examples, result.prototypes if is_prototype else None)

    def component_units(self, result: Result) -> str:
        """What the numbers beside a component's bars are."""
        if result.baseline is None:
            return f"The numbers are {'scores' if self.dataset.has_named_vectors else result.component_unit}."
        if self.dataset.has_named_vectors:
            return "The numbers are cosines with the prototype's direction from the average."
        return f"The numbers are each prototype's means, in {result.unit_of('components')}."

    def _examples(self, result: Result, index: int) -> str:
        return ""

    def reconstruction(self, result: Result, row: int) -> list[Block]:
        """One of the result's rows beside what the model makes of it."""
        prepared = dense(result.prepared.values[[row]])
        own = result.prepared.recipe.invert(prepared, np.array([row]))[0], result.reconstruct([row])[0]
        figure = charts.row_beside_model(
            result.feature_names, prepared[0], result.model_rows([row])[0], own, result.unit
        )
        return [Chart("row", figure, 340)]

    def equation(self, result: Result, row: int) -> Equation:
        usual = self._usual_row(result)
        true, model = dense(result.prepared.values[[row]])[0] - usual, result.model_rows([row])[0] - usual
        largest = np.argsort(-np.abs(true), kind="stable")[:BARS_IN_A_ROW]
        columns = largest[np.argsort(-true[largest], kind="stable")]
        return Equation(
            basis=self._cards(result, [""] * result.rank),
            code=markup.bars(result.axis_names, result.scores[row], BARS_IN_A_CODE, keep_order=True),
            rebuilt=markup.bars(result.feature_names[columns], model[columns], keep_order=True),
            original=markup.bars(result.feature_names[columns], true[columns], keep_order=True),
        )

    def equation_note(self, unit: str) -> str:
        return f"Rows are shown as differences from the average, in {unit}."

    def _usual_row(self, result: Result) -> Array:
        return result.prepared.values[:: len(result.scores) // AVERAGED_ROWS + 1].mean(axis=0)

    def contrast(self, found: Contrast) -> str:
        cards = answers.column_contrasts(found)
        if labels := answers.label_contrasts(found):
            cards += f"<section><h6>Over-represented</h6>{labels}</section>"
        return f'<div class="el-cards">{cards}</div>'

    def marked_columns(self, means: Array, chosen: Array) -> list[Block]:
        """Where some chosen columns lie in the average row, if that is something to see."""
        return []
