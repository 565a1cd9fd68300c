"""Steps that several commands take."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from eigenlens.data.dataset import Dataset
    from eigenlens.workspace.storage.cache import Cache


def loaded(files: Sequence[Path], options: dict[str, Any]) -> tuple["Dataset", dict[str, Any]]:
    """The data set, and the given options that are not about reading it."""
    from eigenlens.api import READING_KEYWORDS
    from eigenlens.data.load import load

    dataset = load(
        list(files), **{name: value for name, value in options.items() if name in READING_KEYWORDS}
    )
    return dataset, {
        name: value for name, value in options.items() if name not in READING_KEYWORDS and value is not None
    }


def tell(notes: Sequence[str]) -> None:
    for note in dict.fromkeys(notes):
        click.echo(note, err=True)


def link_to(base: str | None, token: str) -> str:
    return f"{(base or os.environ.get('EIGENLENS_PUBLIC_URL') or 'http://127.0.0.1:8501').rstrip('/')}/?s={token}"


def own_cache() -> "Cache":
    from eigenlens.workspace.projects.links import open_cache
    from eigenlens.workspace.storage.store import default_home

    return open_cache(default_home())
