"""A lesson on LSA: finding a document that shares no word with the query."""

import numpy as np
import pandas as pd

from eigenlens.api import fit
from eigenlens.data.classics import nine_titles
from eigenlens.figures import markup
from eigenlens.figures.style import MUTED
from eigenlens.lessons.lesson import Lesson, Part, Screen, dots, grouped, plane
from eigenlens.methods import lsa

QUERY = "human computer interaction"


def _search(rank: int) -> Screen:
    titles = nine_titles()
    assert titles.documents is not None
    result = fit(titles, "lsa", rank=rank, weighting="counts", min_documents=2)
    cosines = lsa.search(result, QUERY)
    documents, terms = (
        result.scores[:, :2],
        pd.DataFrame(lsa.term_positions(result)[:, :2].round(6), result.feature_names),
    )
    together = terms.index.to_series().groupby([terms[0], terms[1]]).agg(", ".join)
    traces = [
        *grouped(documents, (titles.annotations["topic"] == "graphs").to_numpy(int), 12),
        dots(
            documents,
            mode="text",
            text=[f"  <b>{name}</b>" for name in result.row_ids],
            textposition="middle right",
        ),
        dots(
            np.array(list(together.index)),
            MUTED,
            5,
            mode="markers+text",
            text=list(together),
            textposition="middle left",
        ),
    ]
    names = pd.Index([f"{name}: {titles.documents[name]}" for name in cosines.index])
    bars = markup.bars(names, cosines.to_numpy(), 9)
    ranking = f'<div class="el-lesson"><h5>Cosine with “{QUERY}”</h5>{bars}</div>'
    return Screen(
        [plane(traces, "LSA1", "LSA2"), ranking],
        f"c3 and c5 share no word with the query. At rank {rank} their cosines are {cosines['c3']:.2f} and "
        f"{cosines['c5']:.2f}. Fewer dimensions force words that keep the same company together.",
    )


SAME_MEANING = Lesson(
    "Words that mean the same",
    "lsa",
    (
        Part(
            "Search",
            "Nine titles on two subjects, from Deerwester and others (1990).",
            "Rank",
            range(2, 10),
            2,
            _search,
        ),
    ),
)
