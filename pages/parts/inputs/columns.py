"""The table of columns: each one's role, which can be changed, and its statistics."""

from typing import get_args

import pandas as pd
import streamlit as st

from eigenlens.data.dataset import Dataset
from eigenlens.data.summary import STATISTICS, Summary
from eigenlens.figures.style import short
from eigenlens.workspace.projects import changes
from eigenlens.workspace.projects.project import Role
from pages.parts.inputs.trials import reread
from pages.parts.state.session import current


def column_table(dataset: Dataset, summary: Summary) -> None:
    data = current().data
    others = [*filter(None, [dataset.id_name]), *dataset.annotations]
    table = summary.statistics.assign(histogram=list(summary.histograms))
    missing = pd.DataFrame({"missing": dataset.annotations.isna().mean()}).reindex(others)
    table = pd.concat([missing, table])[["histogram", *STATISTICS]]
    table["histogram"] = table["histogram"].where(table["histogram"].notna(), None)
    table.insert(0, "role", [data.role(dataset, name) for name in table.index])
    huge = [name for name in STATISTICS if table[name].abs().max() >= 1e12]  # past what the grid shows well
    table[huge] = table[huge].map(short, na_action="ignore")
    key = f"roles {data.key}"

    def edited() -> None:
        for position, change in st.session_state[key]["edited_rows"].items():
            _set_role(dataset, table.index[position], change["role"])

    number = st.column_config.NumberColumn
    st.data_editor(
        table.rename_axis("column"),
        key=key,
        on_change=edited,
        disabled=["_index", *STATISTICS, "histogram"],
        height=min(420, 38 + 33 * len(table)),
        row_height=33,
        placeholder="",
        column_config={
            **{name: number(format="%.5g") for name in STATISTICS if name not in huge},
            "role": st.column_config.SelectboxColumn("role", options=get_args(Role), required=True),
            "missing": number(format="percent"),
            "histogram": st.column_config.BarChartColumn(y_min=0, color="blue", width=110),
        },
    )
    st.caption(
        "Click a role to change it. Features are analysed; labels colour the points. "
        "A text column made a feature becomes weighted indicators."
    )


def _set_role(dataset: Dataset, column: str, role: Role) -> None:
    session = current()
    if role == "id":
        reread(f'Make "{column}" the id', id_column=column)
    elif column == dataset.id_name:
        session.error = "This column holds the row ids. Give another column the role id first."
    elif role == "label":
        session.change(changes.set_role(dataset, column, role), colour=column, by_reliability=False)
    else:
        colour = session.view.colour
        session.change(changes.set_role(dataset, column, role), colour=None if colour == column else colour)
