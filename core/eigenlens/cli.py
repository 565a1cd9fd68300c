"""The `eigenlens` command. Heavy imports wait inside the commands, so that --help is quick."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eigenlens.errors import InputError

if TYPE_CHECKING:
    from eigenlens.methods.settings import Setting

FILES = click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE...")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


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


READING = [
    click.option("--transpose", is_flag=True, help="The samples are the file's columns."),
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
]
PREPARING = [
    click.option(
        "--scale", type=click.Choice(["auto", "standard", "none"]), help="auto standardises tables only."
    ),
    click.option(
        "--missing", type=click.Choice(["model", "median", "drop"]), help="What to do with missing cells."
    ),
    click.option(
        "--missing-code", "missing_codes", type=float, multiple=True, help="A number that means missing."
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
    click.option(
        "--normalise", type=click.Choice(["none", "total", "length"]), help="Bring rows to one size."
    ),
    click.option("--top-columns", type=int, help="Keep only the most variable columns."),
    click.option("--weighting", type=click.Choice(["tfidf", "counts"]), help="Term weights for text."),
    click.option("--stop-word", "stop_words", multiple=True, help="Leave this word out."),
    click.option("--min-documents", type=int, help="A term must occur in this many documents."),
    click.option("--max-share", type=float, help="A term may occur in at most this share of them."),
    click.option("--phrases", is_flag=True, help="Count two-word phrases too."),
]


def _with(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _load(files: Sequence[Path], options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The data set, and the given options that are not about reading it."""
    from eigenlens.api import READING_KEYWORDS
    from eigenlens.data.load import load

    dataset = load(
        list(files), **{name: value for name, value in options.items() if name in READING_KEYWORDS}
    )
    return dataset, {
        name: value for name, value in options.items() if name not in READING_KEYWORDS and value is not None
    }


def _tell(notes: Sequence[str]) -> None:
    for note in dict.fromkeys(notes):
        click.echo(note, err=True)


@click.group(cls=_Commands)
@click.version_option(package_name="eigenlens")
def main() -> None:
    """Compare PCA, NMF and t-SNE of your data, and see how far to trust each picture."""


class _Methods(click.Group):
    """A command for each method, with a flag for each of its settings."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        from eigenlens.methods import METHODS

        return list(METHODS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        from eigenlens.methods import method_named
        from eigenlens.methods.settings import SEED

        method = method_named(cmd_name)
        settings = [_flag(name, each) for name, each in (method.settings | {"seed": SEED}).items()]
        out = click.option(
            "--out", type=click.Path(file_okay=False, path_type=Path), help="Write every table here."
        )

        @click.command(method.key, help=method.summary)
        @_with(FILES, *settings, out, *READING, *PREPARING)
        def command(files: Sequence[Path], out: Path | None, **options: Any) -> None:
            _fit(method.key, files, out, options)

        return command


def _flag(name: str, setting: "Setting") -> Callable[[Any], Any]:
    kind = click.Choice(list(setting.choices)) if isinstance(setting.choices, dict) else setting.kind
    return click.option(f"--{name.replace('_', '-')}", type=kind, help=setting.help)


@main.group(cls=_Methods, subcommand_metavar="METHOD FILE [OPTIONS]")
def fit() -> None:
    """Fit one method. Prints CSV: row id, then scores. Notes go to standard error."""


def _fit(method: str, files: Sequence[Path], out: Path | None, options: dict[str, Any]) -> None:
    from eigenlens import api
    from eigenlens.workspace.sheets import as_csv

    dataset, options = _load(files, options)
    result = api.fit(dataset, method, **options)
    _tell(result.notes)
    if out:
        out.mkdir(parents=True, exist_ok=True)
        for name, table in result.tables.items():
            (out / f"{name}.csv").write_bytes(as_csv(table))
    click.echo(as_csv(result.tables["scores"]), nl=False)


@main.command()
@_with(FILES, click.option("--label", help="The column to measure agreement with."), *READING, *PREPARING)
def compare(files: Sequence[Path], label: str | None, **options: Any) -> None:
    """Fit PCA, NMF and t-SNE, and print how far to trust each."""
    from eigenlens import api

    dataset, options = _load(files, options)
    results = [api.fit(dataset, method, **options) for method in ("pca", "nmf", "tsne")]
    table = api.compare(results, label=label)
    _tell([note for result in results for note in result.notes])
    click.echo(table.rename_axis(None).to_string(float_format="{:.3f}".format, na_rep="-"))


@main.command()
@_with(FILES, *READING)
def inspect(files: Sequence[Path], **options: Any) -> None:
    """Say how a file is read."""
    from eigenlens.data.labels import default_label
    from eigenlens.data.tables.table import listed

    dataset, _ = _load(files, options)
    rows, features = dataset.values.shape
    facts = {
        "Kind": dataset.kind,
        "Size": f"{rows:,} samples x {features:,} features",
        "Encoding": dataset.encoding,
        "Sheets": listed(dataset.sheets) if dataset.sheets else None,
        "Image size": dataset.image_shape and " x ".join(map(str, dataset.image_shape)),
        "Ids": f"{dataset.id_name or 'row'}: {listed(dataset.row_ids[:4])}{', ...' * (rows > 4)}",
        "Features": ", ".join(dataset.feature_names[:30]) + ", ..." * (features > 30),
        "Labels": ", ".join(name for name in dataset.annotations if name not in dataset.ignored),
        "Ignored": ", ".join(dataset.ignored),
        "Colour by": default_label(dataset.annotations, dataset.ignored),
    }
    click.echo(
        "\n".join([*(f"{name + ':':<12}{fact}" for name, fact in facts.items() if fact), *dataset.notes])
    )


@main.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path), metavar="[FILE]...")
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8501, or the next free one]")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def serve(files: Sequence[Path], host: str | None, port: int | None, no_browser: bool) -> None:
    """Start the dashboard, with FILE open if one is given."""
    if files:
        from eigenlens.workspace.opening import START_VIEW, store_files

        os.environ[START_VIEW] = store_files(files)
    package = Path(__file__).parent
    app = package / "_app" / "app.py" if (package / "_app").is_dir() else package.parents[1] / "app.py"
    options = {"server.address": host, "server.port": port, "server.headless": no_browser or None}
    flags = [f"--{name}={value}" for name, value in options.items() if value]
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(app), *flags]
    if os.name == "posix":
        os.execv(sys.executable, command)
    sys.exit(subprocess.call(command))
