"""FCS, the standard of flow and mass cytometry. A row is an event."""

import io
import re

import pandas as pd

from eigenlens.data.limits import check_shape
from eigenlens.data.readers.frames import from_frame
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.table import Table

_NO_MARKER = re.compile(r"(?i)time|event[\W_]?(length|count|#)?|center|offset|width|residual")


def read_fcs(file: File, reading: Reading) -> Table:
    """On a linear scale and as acquired: a spillover matrix is not applied."""
    from flowio import FlowData

    data = file.read()
    facts = FlowData(io.BytesIO(data), only_text=True, nextdata_offset=0)
    check_shape(facts.event_count, facts.channel_count, file.name)
    flow = FlowData(io.BytesIO(data), ignore_offset_error=True, nextdata_offset=0)
    table = from_frame(pd.DataFrame(flow.as_array(), columns=flow.pnn_labels), file.name)
    channels = table.frame.columns
    notes = []
    if {"spill", "spillover"} & set(flow.text):
        notes.append("The values are as acquired: the file's spillover matrix was not applied.")
    if int(flow.text.get("nextdata", 0)):
        notes.append("The file holds several data sets, and the first was read.")
    return table.noting(
        *notes,
        about_columns=pd.DataFrame({"marker": [label or None for label in flow.pns_labels]}, channels),
        aside=tuple(filter(_NO_MARKER.fullmatch, channels)),
        measures="intensities",
    )
