"""The rows and numeric columns still in play while a data set is prepared."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix
from eigenlens.data.preparation.matrices import take
from eigenlens.data.tables.table import counted, listed
from eigenlens.errors import InputError


@dataclass
class Draft:
    """Whatever is set aside goes through these methods, so it always leaves a note."""

    values: Matrix
    rows: Array
    """Positions in the data set."""
    row_ids: pd.Index
    names: pd.Index
    notes: list[str] = field(default_factory=list)
    filled: csr_array | None = None
    """Marks the cells that were filled. No row is set aside after filling."""
    extreme_rows: Array = field(default_factory=lambda: np.empty(0, int))
    """The positions, among these rows, of those whose extreme cells were moved."""

    def drop_rows(self, unwanted: Array, reason: str, noun: str = "row") -> None:
        if unwanted.any():
            ids = self.row_ids[unwanted]
            self.notes.append(f"Set aside {counted(len(ids), noun)} {reason}: {listed(ids)}.")
            kept = np.flatnonzero(~unwanted)
            self.values = take(self.values, kept, axis=0)
            self.rows, self.row_ids = self.rows[kept], self.row_ids[kept]
        if len(self.rows) < 2:
            raise self.refusal(
                f"At least 2 rows are needed, and there is {'one' if len(self.rows) else 'none'}."
            )

    def drop_columns(self, unwanted: Array, reason: str) -> None:
        if unwanted.any():
            names = self.names[unwanted]
            self.notes.append(f"Set aside {counted(len(names), 'column')} {reason}: {listed(names)}.")
            kept = np.flatnonzero(~unwanted)
            self.values = take(self.values, kept, axis=1)
            if self.filled is not None:
                self.filled = take(self.filled, kept, axis=1)
            self.names = self.names[~unwanted]

    def refusal(self, cause: str) -> InputError:
        """An error that also tells what was set aside on the way."""
        losses = [note for note in self.notes if note.startswith("Set aside")]
        remedy = (
            "Set less aside, or load more data." if losses else "Check how the data was read, or load more."
        )
        return InputError(" ".join([cause, *losses, remedy]))
