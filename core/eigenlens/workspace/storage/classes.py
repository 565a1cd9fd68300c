"""The dataclasses that an archive may hold.

Links keep a Dataset, a Prepared, a Fit and a Quality for good: a field added to one of those, or to a class
inside one, needs a default, and none may be renamed.
"""

from dataclasses import is_dataclass
from typing import Any, get_args, get_type_hints

from eigenlens.analysis.adjustment import BeforeAndAfter
from eigenlens.analysis.axes.lineage import Lineage
from eigenlens.analysis.axes.relations import Relations
from eigenlens.analysis.axes.target import TargetFit
from eigenlens.analysis.clusters import Clusters
from eigenlens.analysis.cohesion import Cohesion
from eigenlens.analysis.compression import Compression
from eigenlens.analysis.error_curve import ErrorCurve
from eigenlens.analysis.group_test import GroupTest
from eigenlens.analysis.groups import Contrast
from eigenlens.analysis.held_out import HeldOutError
from eigenlens.analysis.measures import Quality
from eigenlens.analysis.neighbours import NearestRows, TrueNeighbours
from eigenlens.analysis.numerical_rank import NumericalRank
from eigenlens.analysis.offers import Offers
from eigenlens.analysis.outliers import Outliers
from eigenlens.analysis.perplexity import PerplexityAdvice
from eigenlens.analysis.placement import Placement
from eigenlens.analysis.rank import Advice
from eigenlens.analysis.reliability import Reliability
from eigenlens.analysis.sample_check import SampleCheck
from eigenlens.analysis.signatures import GroupSignatures
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Prepared
from eigenlens.data.summary import Summary
from eigenlens.methods.method import Fit
from eigenlens.methods.stages import Neighbourhood
from eigenlens.numerics.svd import Decomposition


def _classes_in(*hints: Any) -> dict[str, type]:
    found: dict[str, type] = {}
    for hint in hints:
        if isinstance(hint, type) and is_dataclass(hint):
            found |= {hint.__name__: hint} | _classes_in(*get_type_hints(hint).values())
        else:
            found |= _classes_in(*get_args(hint))
    return found


_ANSWERS = (
    Advice,
    BeforeAndAfter,
    Clusters,
    Cohesion,
    Compression,
    Contrast,
    ErrorCurve,
    GroupSignatures,
    GroupTest,
    HeldOutError,
    Lineage,
    NearestRows,
    NumericalRank,
    Offers,
    Outliers,
    PerplexityAdvice,
    Placement,
    Relations,
    Reliability,
    SampleCheck,
    TargetFit,
    TrueNeighbours,
)
CLASSES = _classes_in(Dataset, Prepared, Summary, Fit, Quality, Decomposition, Neighbourhood, *_ANSWERS)
"""The only classes that reading can build."""
