"""A factorisation as a picture of its own equation: basis × one row's code = that row's reconstruction."""

from collections.abc import Sequence
from html import escape

from eigenlens.analysis.factorisations import sparsity
from eigenlens.figures.kinds import presenter
from eigenlens.methods.result import Result


def equation(result: Result, row: int) -> str:
    shown = presenter(result.dataset)
    found = shown.equation(result, row)
    centred = result.offset is not None and result.offset.any()
    parts = [
        (
            "basis",
            "Basis" if found.aspect else f"Basis. {escape(shown.component_units(result))}",
            found.basis,
        ),
        ("code", "× code", found.code),
        ("row", "+ offset = rebuilt" if centred else "= rebuilt", found.rebuilt),
        ("row", "Original", found.original),
    ]
    cells = "".join(f'<div class="{kind}"><small>{title}</small>{body}</div>' for kind, title, body in parts)
    style = "pictures" if found.aspect else "words"
    heading = f"<h5>{escape(result.title)}</h5>"
    return f'<div class="el-equation {style}" style="--tall: {found.aspect or 1:.3f}">{heading}{cells}</div>'


def sparsities(results: Sequence[Result]) -> str:
    rows = "".join(
        f"<tr><th>{result.method.title}</th><td>{sparsity(result.basis):.0%}</td>"
        f"<td>{sparsity(result.scores):.0%}</td></tr>"
        for result in results
    )
    head = (
        "<th>Basis<small>Entries under 1% of their component's largest.</small></th>"
        "<th>Codes<small>Entries under 1% of their row's largest.</small></th>"
    )
    return f'<table class="el-quality narrow"><tr><td></td>{head}</tr>{rows}</table>'
