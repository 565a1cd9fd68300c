"""The `eigenlens` command. Heavy imports wait inside the commands, so that --help is quick."""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

from eigenlens.cli_options import FILES, PREPARING, READING, with_all
from eigenlens.errors import InputError

if TYPE_CHECKING:
    from eigenlens.methods.settings import Setting


SCHEDULER = click.option(
    "--scheduler", metavar="ADDRESS", help="A Dask scheduler that shares this machine's folders."
)
LABEL = click.option("--label", help="The column to colour by and to measure agreement with.")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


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
        @with_all(FILES, *settings, out, *[SCHEDULER] * (method.key == "pca"), *READING, *PREPARING)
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
    from eigenlens.workspace.streaming import parquet_blocks

    scheduler = options.pop("scheduler", None)
    if method == "pca" and len(files) == 1 and (blocks := parquet_blocks(files[0])):
        _fit_in_blocks(files[0], blocks, scheduler, out, options)
        return
    if scheduler:
        raise InputError("--scheduler is for a folder of several Parquet files. Leave it out.")
    dataset, options = _load(files, options)
    result = api.fit(dataset, method, **options)
    _tell(result.notes)
    _write_tables(result.tables, out)
    click.echo(as_csv(result.tables["scores"]), nl=False)


def _write_tables(tables: Mapping[str, Any], out: Path | None) -> None:
    from eigenlens.workspace.sheets import as_csv

    if out:
        out.mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            (out / f"{name}.csv").write_bytes(as_csv(table))


def _fit_in_blocks(
    folder: Path, blocks: Sequence[Any], scheduler: str | None, out: Path | None, options: dict[str, Any]
) -> None:
    from concurrent.futures import ThreadPoolExecutor

    import pandas as pd

    from eigenlens.workspace import streaming
    from eigenlens.workspace.opening import shared_sample
    from eigenlens.workspace.slots import cluster

    rank, scale, dropped, seed = (options.pop(name) for name in ("rank", "scale", "drop_columns", "seed"))
    if others := [name for name, value in options.items() if value]:
        raise InputError(
            f"Block by block, PCA does not take {others[0]}. It takes --rank, --scale and --drop-column."
        )
    executor = cluster(scheduler)[0] if scheduler else ThreadPoolExecutor(2)
    model = streaming.fit_blocks(blocks, executor, 2 if rank is None else rank, scale != "none", dropped)
    _tell(model.notes)
    _write_tables(model.tables, out)
    samples = []
    for text, sample in streaming.score_blocks(model, blocks, executor, seed or 0):
        click.echo(text, nl=False)
        samples.append(sample)
    sample = pd.concat(samples, ignore_index=True)
    token = shared_sample(
        sample, f"{folder.name} ({len(sample):,} of {model.rows:,} rows)", scale=scale, drop_columns=dropped
    )
    _tell([f"A seeded sample of {len(sample):,} rows is in the dashboard: {_link(None, token)}"])


def _link(base: str | None, token: str) -> str:
    return f"{(base or os.environ.get('EIGENLENS_PUBLIC_URL') or 'http://127.0.0.1:8501').rstrip('/')}/?s={token}"


@main.command()
@click.option("--report", type=click.Path(dir_okay=False, path_type=Path), help="Also write one HTML file.")
@with_all(FILES, LABEL, *READING, *PREPARING)
def compare(files: Sequence[Path], report: Path | None, **options: Any) -> None:
    """Fit PCA, NMF and t-SNE as the dashboard does, and print how far to trust each picture."""
    from tempfile import TemporaryDirectory

    from eigenlens.quality.table import quality_table
    from eigenlens.workspace.links import open_cache
    from eigenlens.workspace.opening import fitted_here, stored_view
    from eigenlens.workspace.report import report as write_report

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        cache = open_cache(Path(folder))
        shown = fitted_here(cache, stored_view(cache, files, **options))
        if report:
            report.write_bytes(write_report([shown]))
        table = quality_table(
            list(zip(shown.results, shown.qualities, strict=True)), shown.view.label(shown.dataset)
        )
    _tell([note for result in shown.results for note in result.notes])
    click.echo(table.rename_axis(None).to_string(float_format="{:.3f}".format, na_rep="-"))


@main.command()
@click.option("--base-url", help="The server's address.  [default: EIGENLENS_PUBLIC_URL, or this computer]")
@with_all(FILES, LABEL, *READING, *PREPARING)
def share(files: Sequence[Path], base_url: str | None, **options: Any) -> None:
    """Store FILE, and print a link to its comparison on the server that uses this store."""
    from eigenlens.workspace.opening import shared, stored_view

    cache = _cache()
    click.echo(_link(base_url, shared(cache, stored_view(cache, files, **options))))


def _cache() -> Any:
    from eigenlens.workspace.links import open_cache
    from eigenlens.workspace.store import default_home

    return open_cache(default_home())


@main.group()
def store() -> None:
    """Look after the folder that holds uploads, links and the cache."""


@store.command()
def status() -> None:
    """Show where the store is and what it holds."""
    from eigenlens.workspace.upkeep import usage

    held = _cache().store
    click.echo(held.home)
    for name, (count, size) in usage(held).items():
        click.echo(f"{name:<8}{count:>8,}{size / 1e6:>12,.1f} MB")


@store.command()
@click.option("--cache", "everything", is_flag=True, help="Empty the whole cache. Links keep their results.")
@click.pass_context
def prune(context: click.Context, everything: bool) -> None:
    """Delete expired uploads, and cut the cache to its cap."""
    from eigenlens.workspace import upkeep

    upkeep.prune(_cache(), everything=everything)
    context.invoke(status)


@store.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def backup(folder: Path) -> None:
    """Copy uploads, views and links to a new FOLDER, which can serve as EIGENLENS_HOME."""
    from eigenlens.workspace.upkeep import back_up

    back_up(_cache().store, folder)


@store.command()
@click.argument("link")
def revoke(link: str) -> None:
    """End a LINK, given as its address or its token, whoever made it."""
    held = _cache().store
    if (found := held.link(link.rpartition("=")[2])) is None:
        raise InputError("There is no such link in this store.")
    held.revoke(found.token, found.owner)


@main.command()
@with_all(FILES, *READING)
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
@click.option("--public-url", help="The address that others use, such as a proxy's. Its path is served too.")
@click.option(
    "--open", "wide_open", is_flag=True, help="Let anyone who can reach the server use it without the key."
)
@SCHEDULER
def serve(
    files: Sequence[Path],
    host: str | None,
    port: int | None,
    no_browser: bool,
    public_url: str | None,
    wide_open: bool,
    scheduler: str | None,
) -> None:
    """Start the dashboard, with FILE open if one is given."""
    if files:
        from eigenlens.workspace.opening import START_VIEW, stored_view

        cache = _cache()
        view = stored_view(cache, files)
        os.environ[START_VIEW] = cache.store.save_view(view.source.upload, view.to_json())
    settings = {"PUBLIC_URL": public_url, "OPEN": "1" * wide_open, "SCHEDULER": scheduler}
    os.environ.update({f"EIGENLENS_{name}": value for name, value in settings.items() if value})
    package = Path(__file__).parent
    app = package / "_app" / "app.py" if (package / "_app").is_dir() else package.parents[1] / "app.py"
    options = {"server.address": host, "server.port": port, "server.headless": no_browser or None}
    options["server.baseUrlPath"] = urlsplit(os.environ.get("EIGENLENS_PUBLIC_URL", "")).path.strip("/")
    flags = [f"--{name}={value}" for name, value in options.items() if value]
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(app), *flags]
    if os.name == "posix":
        os.execv(sys.executable, command)
    sys.exit(subprocess.call(command))
