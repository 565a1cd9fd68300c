"""Whether data suit factor analysis, and how well its model fits."""

from dataclasses import dataclass

import pandas as pd

from eigenlens.methods.result import Result

USABLE_KMO, GOOD_KMO = 0.6, 0.8
"""Where Kaiser's "mediocre" and "meritorious" begin."""
SIGNIFICANCE = 0.05
_FIT_INDICES = {
    "RMSR": "The typical error in a correlation. Under 0.05 is good.",
    "RMSEA": "Misfit per degree of freedom. Under 0.06 is good.",
    "TLI": "Gain over no factors at all. Above 0.9 is good.",
}


@dataclass(frozen=True)
class Statistic:
    title: str
    value: str
    meaning: str


@dataclass(frozen=True)
class Factorability:
    statistics: tuple[Statistic, ...]
    """Those that these data allow, ready to show."""
    sentence: str
    """Empty where the data allow no check; the result's notes then say why."""


def factorability(result: Result) -> Factorability:
    """For a result of factor analysis."""
    found = result.tables["fit"]["value"].dropna()
    return Factorability(_statistics(found), _sentence(found))


def _sentence(found: pd.Series) -> str:
    if found.get("Bartlett p", 0) > SIGNIFICANCE:
        return "These data do not suit factoring: by Bartlett's test, the columns may be unrelated."
    if "KMO" not in found:
        return ""
    if found["KMO"] >= GOOD_KMO:
        verdict = "well"
    elif found["KMO"] >= USABLE_KMO:
        verdict = "well enough"
    else:
        verdict = "poorly"
    return f"These data suit factoring {verdict} (KMO {found['KMO']:.2f})."


def _statistics(found: pd.Series) -> tuple[Statistic, ...]:
    shown = []
    if "KMO" in found:
        meaning = f"What the columns have in common. Above {USABLE_KMO} is usable, above {GOOD_KMO} good."
        shown.append(Statistic("KMO", f"{found['KMO']:.2f}", meaning))
    if "Bartlett p" in found:
        chance = "p < 0.001" if found["Bartlett p"] < 0.001 else f"p = {found['Bartlett p']:.3f}"
        meaning = "A small p says that the columns are correlated at all."
        shown.append(Statistic("Bartlett's test", chance, meaning))
    shown += [
        Statistic(name, f"{found[name]:.3f}", why) for name, why in _FIT_INDICES.items() if name in found
    ]
    if "chi²" in found and "df" in found:
        meaning = "With many rows it rejects any model."
        shown.append(Statistic(f"χ², {found['df']:,.0f} df", f"{found['chi²']:,.0f}", meaning))
    if "BIC" in found:
        meaning = "Compare across numbers of factors: lower is better."
        shown.append(Statistic("BIC", f"{found['BIC']:,.0f}", meaning))
    return tuple(shown)
