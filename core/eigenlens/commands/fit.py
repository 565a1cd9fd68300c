"""`eigenlens fit`: a command for each method."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eigenlens.commands.common import link_to, loaded, tell
from eigenlens.commands.options import FILES, PREPARING, READING, SCHEDULER, with_all
from eigenlens.errors import InputError

if TYPE_CHECKING:
    from eigenlens.methods.settings import Setting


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

        cluster = [SCHEDULER] if method.key == "pca" else []

        @click.command(method.key, help=method.summary)
        @with_all(FILES, *settings, out, *cluster, *READING, *PREPARING)
        def command(files: Sequence[Path], out: Path | None, **options: Any) -> None:
            _fit(method.key, files, out, options)

        return command


def _flag(name: str, setting: "Setting") -> Callable[[Any], Any]:
    kind = click.Choice(list(setting.choices)) if isinstance(setting.choices, dict) else setting.kind
    return click.option(f"--{name.replace('_', '-')}", type=kind, help=setting.help)


@click.group(cls=_Methods, subcommand_metavar="METHOD FILE [OPTIONS]")
def fit() -> None:
    """Fit one method. Prints CSV: row id, then scores. Notes go to standard error."""


def _fit(method: str, files: Sequence[Path], out: Path | None, options: dict[str, Any]) -> None:
    from eigenlens import api
    from eigenlens.methods.streaming import parquet_blocks
    from eigenlens.workspace.exports.sheets import as_csv

    scheduler = options.pop("scheduler", None)
    if method == "pca" and len(files) == 1 and (blocks := parquet_blocks(files[0])):
        _fit_in_blocks(files[0], blocks, scheduler, out, options)
        return
    if scheduler:
        raise InputError("--scheduler is for a folder of several Parquet files. Leave it out.")
    dataset, options = loaded(files, options)
    result = api.fit(dataset, method, **options)
    tell(result.notes)
    _write_tables(result.tables, out)
    click.echo(as_csv(result.tables["scores"]), nl=False)


def _write_tables(tables: Mapping[str, Any], out: Path | None) -> None:
    from eigenlens.workspace.exports.sheets import as_csv

    if out:
        out.mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            (out / f"{name}.csv").write_bytes(as_csv(table))


def _fit_in_blocks(
    folder: Path, blocks: Sequence[Any], scheduler: str | None, out: Path | None, options: dict[str, Any]
) -> None:
    from concurrent.futures import ThreadPoolExecutor

    import pandas as pd

    from eigenlens.methods import streaming
    from eigenlens.workspace.exports.sheets import as_csv
    from eigenlens.workspace.opening import shared_sample
    from eigenlens.workspace.running.pool import cluster

    rank, scale, dropped, seed = (options.pop(name) for name in ("rank", "scale", "drop_columns", "seed"))
    if others := [name for name, value in options.items() if value]:
        raise InputError(
            f"Block by block, PCA does not take {others[0].replace('_', ' ')}. "
            "It takes --rank, --scale and --drop-column."
        )
    executor = cluster(scheduler)[0] if scheduler else ThreadPoolExecutor(2)
    model = streaming.fit_blocks(blocks, executor, 2 if rank is None else rank, scale or "auto", dropped)
    tell(model.notes)
    _write_tables(model.tables, out)
    samples: list[pd.DataFrame] = []
    for text, sample in streaming.score_blocks(model, blocks, executor, seed or 0, as_csv):
        click.echo(text.partition(b"\n")[2] if samples else text, nl=False)  # one header for all
        samples.append(sample)
    sample = pd.concat(samples, ignore_index=True)
    scale = "standard" if model.standardised else "none"  # the sample must not decide otherwise
    token = shared_sample(
        sample, f"{folder.name} ({len(sample):,} of {model.rows:,} rows)", scale=scale, drop_columns=dropped
    )
    tell([f"A seeded sample of {len(sample):,} rows is in the dashboard: {link_to(None, token)}"])
