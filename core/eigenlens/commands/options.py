"""The options that several commands share. Their names are the keywords of `load` and `fit`."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

FILES = click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE...")
SCHEDULER = click.option(
    "--scheduler", metavar="ADDRESS", help="A Dask scheduler that shares this machine's folders."
)
LABEL = click.option("--label", help="The column to colour by and to measure agreement with.")


def _shape(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    try:
        return tuple(map(int, text.lower().split("x"))) if text else None
    except ValueError:
        raise click.BadParameter("write height x width, such as 28x28") from None


def _pairs(
    _context: click.Context, _option: click.Parameter, texts: Sequence[str]
) -> dict[str, list[str]] | None:
    kept: dict[str, list[str]] = {}
    for column, _, label in (text.partition("=") for text in texts):
        kept.setdefault(column, []).append(label)
    return kept or None


def _codes(
    _context: click.Context, _option: click.Parameter, texts: Sequence[str]
) -> dict[str, list[float]] | None:
    codes: dict[str, list[float]] = {}
    for column, _, code in (text.rpartition("=") for text in texts):
        try:
            codes.setdefault(column, []).append(float(code))
        except ValueError:
            raise click.BadParameter("write a column and a number, such as income=99") from None
    return codes or None


def _scales(
    _context: click.Context, _option: click.Parameter, texts: Sequence[str]
) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(step.strip() for step in text.split("<")) for text in texts)


READING = [
    click.option(
        "--transpose/--no-transpose", default=None, help="Whether the samples are the file's columns."
    ),
    click.option("--id-column", help="The column that names the rows."),
    click.option("--text-column", help="Analyse this column as text."),
    click.option("--annotations", type=click.Path(path_type=Path), help="A table of labels, joined by id."),
    click.option("--sheet", help="The sheet of a workbook."),
    click.option("--encoding", help="Such as cp1251."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--header/--no-header", default=None, help="Whether the first row names the columns."),
    click.option("--image-size", type=int, help="Working size of images: the longer side."),
    click.option("--colour", is_flag=True, help="Keep images in colour."),
    click.option("--image-shape", callback=_shape, metavar="HxW", help="Each row is an image of this size."),
    click.option(
        "--recognise/--no-recognise", default=None, help="Recognise exports, answers, units and so on."
    ),
    click.option("--pivot/--no-pivot", default=None, help="Whether the table is long, with a row a value."),
    click.option("--pivot-rows", multiple=True, help="A column of a long table that names the samples."),
    click.option("--pivot-columns", multiple=True, help="One that names the features."),
    click.option("--pivot-values", help="The one that holds the numbers."),
    click.option(
        "--pivot-repeats",
        type=click.Choice(["mean", "median", "sum", "first", "last"]),
        help="How several values for one cell combine. By default, their mean.",
    ),
    click.option(
        "--answer-order", multiple=True, callback=_scales, metavar="LOW<...<HIGH", help="Answers in words."
    ),
    click.option("--day-first/--month-first", default=None, help="How to read a date such as 01/02/2024."),
    click.option("--name-features-by", help="An annotation of the features, such as a gene's symbol."),
]
PREPARING = [
    click.option(
        "--scale",
        type=click.Choice(["auto", "standard", "none"]),
        help="auto standardises tables of mixed units.",
    ),
    click.option(
        "--missing", type=click.Choice(["model", "median", "drop"]), help="What to do with missing cells."
    ),
    click.option(
        "--missing-code", "missing_codes", type=float, multiple=True, help="A number that means missing."
    ),
    click.option(
        "--column-code",
        "column_codes",
        multiple=True,
        callback=_codes,
        metavar="COLUMN=NUMBER",
        help="A number that means missing in one column.",
    ),
    click.option("--drop-column", "drop_columns", multiple=True, help="Leave this feature out."),
    click.option("--add-column", "add_columns", multiple=True, help="Use this label as a feature."),
    click.option(
        "--keep",
        "keep_labels",
        multiple=True,
        callback=_pairs,
        metavar="COLUMN=LABEL",
        help="Keep such rows.",
    ),
    click.option("--exclude-row", "exclude_rows", multiple=True, help="Leave out the row with this id."),
    click.option("--log", is_flag=True, help="Take log(1 + x)."),
    click.option("--log-column", "log_columns", multiple=True, help="Take log(1 + x) of this column."),
    click.option("--reverse-column", "reverse_columns", multiple=True, help="Reverse this rating item."),
    click.option(
        "--normalise",
        type=click.Choice(["none", "total", "length", "clr", "snv"]),
        help="Bring rows to one size; or to centred log-ratios, or standard normal variates.",
    ),
    click.option(
        "--counts",
        type=click.Choice(["auto", "normalise", "raw"]),
        help="Size factors, logs and the most variable columns. auto: if the file is known to hold counts.",
    ),
    click.option("--adjust-for", multiple=True, help="Take out the effect of this label or covariate."),
    click.option("--protect", multiple=True, help="Leave the effect of this one in, when adjusting."),
    click.option("--top-columns", type=int, help="Keep only the most variable columns."),
    click.option(
        "--extremes", type=click.Choice(["limit", "keep"]), help="What to do with cells absurdly far out."
    ),
    click.option(
        "--square",
        type=click.Choice(["auto", "rows"]),
        help="rows takes a correlation or distance matrix for observations.",
    ),
    click.option("--weighting", type=click.Choice(["tfidf", "counts"]), help="Term weights for text."),
    click.option("--stop-word", "stop_words", multiple=True, help="Leave this word out."),
    click.option("--min-documents", type=int, help="A term must occur in this many documents."),
    click.option("--max-share", type=float, help="A term may occur in at most this share of them."),
    click.option("--phrases", is_flag=True, help="Count two-word phrases too."),
]


def as_flags(keywords: Mapping[str, Any]) -> str:
    """Keywords of reading and preparing, as they are typed in a shell."""
    command = click.command()(with_all(*READING, *PREPARING)(lambda: None))
    flags, words = {option.name: option.opts[0] for option in command.params}, []
    for name, value in keywords.items():
        if value is True:
            words.append(flags[name])
        elif isinstance(value, Mapping):
            words += [f"{flags[name]}={column}={_typed(item)}" for column in value for item in value[column]]
        else:
            items = value if isinstance(value, list | tuple) else [value]
            words += [f"{flags[name]}={_typed(item)}" for item in items]
    return shlex.join(words)


def _typed(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def with_all(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate
