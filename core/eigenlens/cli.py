"""The `eigenlens` command. Heavy imports wait inside the commands, so that --help is quick."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from eigenlens.commands.common import address, claim_address, loaded, own_cache, tell
from eigenlens.commands.fit import fit
from eigenlens.commands.options import FILES, LABEL, PREPARING, READING, SCHEDULER, as_flags, with_all
from eigenlens.commands.store import store
from eigenlens.errors import InputError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, commands=[fit, store])
@click.version_option(package_name="eigenlens")
def main() -> None:
    """Compare PCA, NMF and t-SNE of your data, and see how far to trust each picture."""


@main.command()
@click.option("--report", type=click.Path(dir_okay=False, path_type=Path), help="Also write one HTML file.")
@with_all(FILES, LABEL, *READING, *PREPARING)
def compare(files: Sequence[Path], report: Path | None, **options: Any) -> None:
    """Fit PCA, NMF and t-SNE as the dashboard does, and print how far to trust each picture."""
    from tempfile import TemporaryDirectory

    from eigenlens.commands.storing import fitted_here, stored_data
    from eigenlens.workspace.sharing import Shared
    from eigenlens.workspace.storage.store import Store
    from eigenlens.workspace.tasks.kept import open_cache

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        cache = open_cache(Store(Path(folder)))
        with fitted_here(cache, *stored_data(cache, files, **options)) as scene:
            if report:
                report.write_bytes(Shared.of_view(scene.title, scene).report())
            assert scene.comparison
            table = scene.comparison.table
    tell([note for result in scene.results for note in result.notes])
    click.echo(table.rename_axis(None).to_string(float_format="{:.3f}".format, na_rep="-"))


@main.command()
@click.option("--base-url", help="The server's address.  [default: EIGENLENS_PUBLIC_URL, or this computer]")
@with_all(FILES, LABEL, *READING, *PREPARING)
def share(files: Sequence[Path], base_url: str | None, **options: Any) -> None:
    """Store FILE, and print a link to its comparison on the server that uses this store."""
    from eigenlens.commands.storing import shared_data, stored_data

    cache = own_cache()
    link = shared_data(cache, *stored_data(cache, files, **options))
    tell([f"To edit the project or revoke its link, open {claim_address(base_url, cache, link.project)}"])
    click.echo(address(base_url, s=link.token))


@main.command()
@with_all(FILES, *READING, *PREPARING)
def inspect(files: Sequence[Path], **options: Any) -> None:
    """Say how a file is read, and what is worth doing to it before fitting."""
    from eigenlens.api import suggest_preparation
    from eigenlens.data.labels import default_label
    from eigenlens.data.tables.table import listed

    dataset, preparation = loaded(files, options)
    rows, features = dataset.values.shape
    facts = {
        "Kind": dataset.kind,
        "Size": f"{rows:,} samples x {features:,} features",
        "Encoding": dataset.encoding,
        "Sheets": listed(dataset.sheets) if dataset.sheets else None,
        "Image size": dataset.image_shape and " x ".join(map(str, dataset.image_shape)),
        "Ids": f"{dataset.id_name or 'row'}: {listed(dataset.row_ids[:4])}{', ...' if rows > 4 else ''}",
        "Features": ", ".join(dataset.feature_names[:30]) + (", ..." if features > 30 else ""),
        "Described": ", ".join(() if dataset.feature_annotations is None else dataset.feature_annotations),
        "Measures": dataset.measures,
        "Labels": ", ".join(name for name in dataset.annotations if name not in dataset.ignored),
        "Ignored": ", ".join(dataset.ignored),
        "Colour by": default_label(dataset.annotations, dataset.ignored),
    }
    click.echo(
        "\n".join([*(f"{name + ':':<12}{fact}" for name, fact in facts.items() if fact), *dataset.notes])
    )
    for offer in suggest_preparation(dataset, **preparation):
        click.echo(f"\nOffer: {offer.reason}\n  {offer.action}: {as_flags(offer.keywords)}")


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
    from eigenlens.environment import environment, variable

    settings = {"public_url": public_url, "open": "1" if wide_open else None, "scheduler": scheduler}
    if files:
        from eigenlens.commands.storing import served_project

        settings["start_project"] = served_project(own_cache(), files).id
    os.environ.update({variable(name): value for name, value in settings.items() if value})
    package = Path(__file__).parent
    app = package / "_app" / "app.py" if (package / "_app").is_dir() else package.parents[1] / "app.py"
    options = {"server.address": host, "server.port": port, "server.headless": no_browser or None}
    options["server.baseUrlPath"] = urlsplit(environment().public_url).path.strip("/")
    flags = [f"--{name}={value}" for name, value in options.items() if value]
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(app), *flags]
    if os.name == "posix":
        os.execv(sys.executable, command)
    sys.exit(subprocess.call(command))
