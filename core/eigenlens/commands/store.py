"""`eigenlens store`: upkeep of uploads, links and the cache."""

from pathlib import Path

import click

from eigenlens.commands.common import own_cache
from eigenlens.errors import InputError


@click.group()
def store() -> None:
    """Look after the folder that holds uploads, links and the cache."""


@store.command()
def status() -> None:
    """Show where the store is and what it holds."""
    from eigenlens.workspace.storage.upkeep import usage

    held = own_cache().store
    click.echo(held.home)
    for name, (count, size) in usage(held).items():
        click.echo(f"{name:<8}{count:>8,}{size / 1e6:>12,.1f} MB")


@store.command()
@click.option("--cache", "everything", is_flag=True, help="Empty the whole cache. Links keep their results.")
@click.pass_context
def prune(context: click.Context, everything: bool) -> None:
    """Delete expired uploads, and cut the cache to its cap."""
    from eigenlens.workspace.storage import upkeep

    upkeep.prune(own_cache(), everything=everything)
    context.invoke(status)


@store.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def backup(folder: Path) -> None:
    """Copy uploads, views and links to a new FOLDER, which can serve as EIGENLENS_HOME."""
    from eigenlens.workspace.storage.upkeep import back_up

    back_up(own_cache().store, folder)


@store.command()
@click.argument("link")
def revoke(link: str) -> None:
    """End a LINK, given as its address or its token, whoever made it."""
    held = own_cache().store
    if (found := held.link(link.rpartition("=")[2])) is None:
        raise InputError("There is no such link in this store.")
    held.revoke(found.token, found.owner)
