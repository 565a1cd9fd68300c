"""The folder that holds users' data. docs/storage.md gives the format."""

import hashlib
import hmac
import os
import re
import secrets
import shutil
import sqlite3
import tempfile
from base64 import b32encode
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from filelock import FileLock
from pathvalidate import sanitize_filename

from eigenlens.data.limits import check
from eigenlens.errors import InputError
from eigenlens.workspace.storage import records

FORMAT = 2
INDEX, HEADER = "index.sqlite", "store.json"
LASTING = ("uploads", "projects", "links", "fits", "addresses", "old addresses")
"""The folders that hold what cannot be computed again."""
NAME = "^[a-z0-9-]{1,40}$"
"""An id or a token. It names a folder, so it may hold no path."""
TOKEN = "[a-z2-7]{20}"


class Store:
    def __init__(self, home: Path) -> None:
        self.home = home.absolute()
        self.scratch = self.home / "scratch"
        found = max(self._header().get("format", 0), self.index_format())
        if found > FORMAT:
            raise InputError(
                f"The store in {self.home} has format {found}, and this Eigenlens reads up to {FORMAT}. "
                "Upgrade Eigenlens, or set EIGENLENS_HOME to another folder."
            )
        for name in (*LASTING, "cache", "scratch", "trials"):
            (self.home / name).mkdir(parents=True, exist_ok=True)
        if not found:
            self.home.chmod(0o700)
        self.lock = FileLock(self.home / "lock")
        """Held for each change to projects and links, by threads and by other servers alike."""
        if not self._header():
            with self.lock:
                header = self._header() or {"format": FORMAT, "secret": self._first_secret()}
                self.write(self.home / HEADER, header)
        self._secret = bytes.fromhex(self._header()["secret"])

    def _header(self) -> dict[str, Any]:
        with suppress(records.DamagedRecordError):  # a new secret costs only the access key
            return records.read(self.home / HEADER) or {}
        return {}

    def _first_secret(self) -> str:
        """Format 1 kept it in the index. The access key and the ids of uploads follow from it."""
        found = self.query("SELECT value FROM secret")
        return found[0][0].hex() if found else secrets.token_hex()

    def query(self, statement: str, *values: str) -> list[Any] | None:
        """Rows of the index, or None if it is missing, damaged or has no such table."""
        try:
            address = f"{(self.home / INDEX).as_uri()}?mode=rw"
            with closing(sqlite3.connect(address, timeout=30, uri=True)) as index, index:
                return index.execute(statement, values).fetchall()
        except sqlite3.DatabaseError:
            return None

    def index_format(self) -> int:
        """0 if there is no sound index."""
        found = self.query("PRAGMA user_version")
        return found[0][0] if found else 0

    def token(self, *parts: str) -> str:
        """A name for these parts that nobody can work out without the store's secret (100 bits)."""
        signature = hmac.digest(self._secret, repr(parts).encode(), "sha256")
        return b32encode(signature)[:20].decode().lower()

    def new_token(self) -> str:
        return self.token(secrets.token_hex())

    def folder(self, kind: str, name: str) -> Path:
        """A name that could not be an id, as from an altered address, gets a folder that never exists."""
        return self.home / kind / (name if re.fullmatch(NAME, name) else "no such name")

    def write(self, path: Path, value: Any) -> None:
        records.write(path, value, scratch=self.scratch)

    def add_upload(self, owner: str, files: Mapping[str, bytes | memoryview]) -> str:
        """Keep these files as they are. The id follows from every byte, and differs between owners.

        A new upload is on trial, and counts as litter, until a project takes it up: see `adopt`.
        """
        check("bytes", sum(len(content) for content in files.values()), "The upload")
        named = {safe_name(name): content for name, content in sorted(files.items())}
        if len(named) < len(files):
            raise InputError("Two of the files have the same name. Rename one.")
        upload = self.token(
            owner, *(name + hashlib.sha256(content).hexdigest() for name, content in named.items())
        )
        folder, trial = self.folder("uploads", upload), self.folder("trials", upload)
        with self.lock:
            if trial.exists() or not folder.exists():
                trial.touch()
        if not folder.exists():
            with self.building(folder) as draft:
                for name, content in named.items():
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).write_bytes(content)
        return upload

    def adopt(self, upload: str) -> None:
        self.folder("trials", upload).unlink(missing_ok=True)

    def discard(self, upload: str) -> None:
        """Delete an upload, unless a project has taken it up."""
        with self.lock:
            if self.folder("trials", upload).exists():
                self.remove(upload, "uploads", "cache")
                self.folder("trials", upload).unlink()

    def upload_paths(self, upload: str) -> list[Path]:
        return sorted(self.folder("uploads", upload).glob("*"))

    def upload_name(self, upload: str) -> str:
        first, *others = [path.name for path in self.upload_paths(upload)] or ["a deleted file"]
        return f"{first} and {len(others)} more" if others else first

    @contextmanager
    def building(self, folder: Path) -> Iterator[Path]:
        """A draft that becomes `folder` whole, once its files are on the disk, or not at all."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as scratch:
            (draft := Path(scratch, "draft")).mkdir()
            yield draft
            for path in filter(Path.is_file, draft.rglob("*")):
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            if not folder.exists():
                draft.rename(folder)

    def remove(self, name: str, *kinds: str) -> None:
        """Delete these folders. Each is first moved away, so that it is never seen half gone."""
        for kind in kinds:
            doomed = self.scratch / self.new_token()
            with suppress(FileNotFoundError):
                self.folder(kind, name).rename(doomed)
            shutil.rmtree(doomed, ignore_errors=True)


def safe_name(name: str) -> str:
    """A relative path that stays inside its folder, whatever the browser or a bundle sent."""
    parts = [sanitize_filename(part, "_") for part in PurePosixPath(name.replace("\\", "/")).parts]
    return "/".join(part for part in parts if part.strip("._")) or "upload"


def link_or_copy(source: str, target: str) -> None:
    """Stored files never change in place, so a second name serves as a copy and costs no space."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
