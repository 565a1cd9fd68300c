"""Every setting that comes from the environment. The variable is EIGENLENS_ and the name in capitals."""

import os
from functools import lru_cache
from pathlib import Path

import psutil
from platformdirs import user_data_path
from pydantic import Field, NonNegativeFloat, NonNegativeInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from eigenlens.errors import InputError

PREFIX = "EIGENLENS_"
_WANTED: dict[object, str] = {int: "a whole number", float: "a number of at least 0", bool: "1 or 0"}


class Environment(BaseSettings):
    """docs/deploying.md describes the server's settings, and docs/formats.md the limits on input."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("eigenlens", appauthor=False))
    key: str | None = None
    open: bool = False
    public_url: str = ""
    hosts: str = ""
    scheduler: str | None = None
    start_project: str | None = None
    """Set by `eigenlens serve FILE`: the project that the printed address opens."""
    cache_gb: NonNegativeFloat = 10
    keep_days: NonNegativeFloat = 30

    max_job_seconds: NonNegativeFloat = 3600
    max_memory: NonNegativeInt = Field(default_factory=lambda: psutil.virtual_memory().total // 2)
    max_bytes: NonNegativeInt = 2 * 1024**3
    max_unpacked_bytes: NonNegativeInt = 4 * 1024**3
    max_files: NonNegativeInt = 200_000
    max_pixels: NonNegativeInt = 120_000_000
    max_cells: NonNegativeInt = 500_000_000
    max_sheet_cells: NonNegativeInt = 50_000_000
    max_columns: NonNegativeInt = 200_000


def environment() -> Environment:
    """The settings as they are now."""
    return _validated(tuple(os.environ.get(variable(name)) for name in Environment.model_fields))


def variable(name: str) -> str:
    return PREFIX + name.upper()


@lru_cache(maxsize=1)
def _validated(_values: tuple[str | None, ...]) -> Environment:
    try:
        return Environment()
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        wanted = _WANTED[Environment.model_fields[name].annotation]
        raise InputError(
            f"{variable(name)} is {fault['input']!r}. Set it to {wanted}, or unset it."
        ) from None
