"""`eigenlens store`: upkeep of projects, links and the cache."""

import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import click

from eigenlens.commands.common import claim_address, own_cache
from eigenlens.errors import InputError


@click.group()
def store() -> None:
    """Look after the folder that holds projects, uploads, links and the cache."""


@store.command()
def status() -> None:
    """Show where the store is and what it holds."""
    from eigenlens.workspace.storage.upkeep import usage

    held = own_cache().store
    click.echo(held.home)
    for name, (count, size) in usage(held).items():
        click.echo(f"{name:<9}{count:>8,}{size / 1e6:>12,.1f} MB")


@store.command()
@click.option("--cache", "everything", is_flag=True, help="Empty the whole cache. Links keep their results.")
@click.pass_context
def prune(context: click.Context, everything: bool) -> None:
    """Clear away litter, and cut the cache to its cap."""
    from eigenlens.workspace.storage import upkeep

    upkeep.prune(own_cache(), everything=everything)
    context.invoke(status)


@store.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def backup(folder: Path) -> None:
    """Copy projects, uploads and links to a new FOLDER, which can serve as EIGENLENS_HOME."""
    from eigenlens.workspace.storage.upkeep import back_up

    back_up(own_cache().store, folder)


@store.command()
@click.argument("link")
def revoke(link: str) -> None:
    """End a LINK, given as its address or its token, whoever made it."""
    from eigenlens.workspace.projects.library import Library

    held = own_cache().store
    token = parse_qs(urlsplit(link).query).get("s", [link])[0]
    if not held.folder("links", token).exists():
        raise InputError("There is no such link in this store.")
    Library(held).revoke(token)


@store.command()
@click.option("--base-url", help="The server's address.  [default: EIGENLENS_PUBLIC_URL, or this computer]")
def projects(base_url: str | None) -> None:
    """List everyone's projects, each with an address that gives it to the browser that opens it."""
    from eigenlens.workspace.projects.library import Library

    cache = own_cache()
    for saved in Library(cache.store).everyones():
        if not saved.history.link:
            day = time.strftime("%Y-%m-%d", time.localtime(saved.history.changed))
            click.echo(f"{day}  {claim_address(base_url, cache, saved.id)}  {saved.project.name!r}")
