"""The folder that holds users' data: uploads, and the views that addresses name."""

import hashlib
import hmac
import os
import secrets
import shutil
import sqlite3
import tempfile
import time
import zlib
from base64 import b32encode
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pathvalidate import sanitize_filename
from platformdirs import user_data_path

from eigenlens.data.limits import check
from eigenlens.errors import InputError

FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS secret (value BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS uploads (
    id TEXT PRIMARY KEY, owner TEXT NOT NULL, name TEXT NOT NULL, bytes INTEGER NOT NULL, used REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS views (
    token TEXT PRIMARY KEY, upload TEXT NOT NULL, body BLOB NOT NULL, used REAL NOT NULL
);
CREATE INDEX IF NOT EXISTS views_by_upload ON views (upload, used);
"""


def default_home() -> Path:
    return Path(os.environ.get("EIGENLENS_HOME") or user_data_path("eigenlens", appauthor=False))


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    bytes: int
    used: float


class Store:
    def __init__(self, home: Path) -> None:
        self.home = home.absolute()
        self.scratch = self.home / "scratch"
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.database() as index:
            found = index.execute("PRAGMA user_version").fetchone()[0]
            if found > FORMAT:
                raise InputError(
                    f"The store in {self.home} has format {found}, and this Eigenlens reads up to {FORMAT}. "
                    "Upgrade Eigenlens, or set EIGENLENS_HOME to another folder."
                )
            index.executescript(f"PRAGMA journal_mode = WAL; {SCHEMA} PRAGMA user_version = {FORMAT};")
            index.execute(
                "INSERT INTO secret SELECT ? WHERE NOT EXISTS (SELECT * FROM secret)", [secrets.token_bytes()]
            )
            self._secret = index.execute("SELECT value FROM secret").fetchone()[0]
        for name in ("uploads", "cache", "scratch"):
            (self.home / name).mkdir(exist_ok=True)

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        with closing(sqlite3.connect(self.home / "index.sqlite", timeout=30)) as connection, connection:
            yield connection

    def token(self, *parts: str) -> str:
        """A name for these parts that nobody can work out without the store's secret (100 bits)."""
        signature = hmac.digest(self._secret, repr(parts).encode(), "sha256")
        return b32encode(signature)[:20].decode().lower()

    def add_upload(self, owner: str, files: Mapping[str, bytes | memoryview]) -> str:
        """Keep these files as they are. The id follows from every byte, and differs between owners."""
        size = sum(len(content) for content in files.values())
        check("bytes", size, "The upload")
        named = {_safe_name(name): content for name, content in sorted(files.items())}
        if len(named) < len(files):
            raise InputError("Two of the files have the same name. Rename one.")
        upload = self.token(
            owner, *(name + hashlib.sha256(content).hexdigest() for name, content in named.items())
        )
        if not self.upload_folder(upload).exists():
            with tempfile.TemporaryDirectory(dir=self.scratch) as draft:
                for name, content in named.items():
                    _write_durably(Path(draft, "files", name), content)
                Path(draft, "files").rename(self.upload_folder(upload))
        first = next(iter(named)).split("/")[0]
        title = first if len(named) == 1 or "/" in next(iter(named)) else f"{first} and {len(named) - 1} more"
        with self.database() as index:
            index.execute(
                "REPLACE INTO uploads VALUES (?, ?, ?, ?, ?)", [upload, owner, title, size, time.time()]
            )
        return upload

    def upload_folder(self, upload: str) -> Path:
        return self.home / "uploads" / upload

    def uploads(self, owner: str) -> list[Upload]:
        with self.database() as index:
            query = "SELECT id, name, bytes, used FROM uploads WHERE owner = ? ORDER BY used DESC"
            return [Upload(*row) for row in index.execute(query, [owner])]

    def delete_upload(self, upload: str, owner: str) -> None:
        """Remove an upload of this owner's, with everything derived from it."""
        with self.database() as index:
            if not index.execute("DELETE FROM uploads WHERE id = ? AND owner = ?", [upload, owner]).rowcount:
                return
            index.execute("DELETE FROM views WHERE upload = ?", [upload])
        for folder in (self.upload_folder(upload), self.home / "cache" / upload):
            shutil.rmtree(folder, ignore_errors=True)

    def save_view(self, upload: str, body: str) -> str:
        """Views never change: an address keeps meaning what it meant when it was copied."""
        token, now = self.token("view", body), time.time()
        with self.database() as index:
            index.execute("PRAGMA synchronous = NORMAL")
            index.execute(
                "REPLACE INTO views VALUES (?, ?, ?, ?)", [token, upload, zlib.compress(body.encode()), now]
            )
            index.execute("UPDATE uploads SET used = ? WHERE id = ?", [now, upload])
        return token

    def view(self, token: str) -> str | None:
        with self.database() as index:
            row = index.execute("SELECT body FROM views WHERE token = ?", [token]).fetchone()
        return zlib.decompress(row[0]).decode() if row else None

    def latest_view(self, upload: str) -> str | None:
        with self.database() as index:
            row = index.execute(
                "SELECT token FROM views WHERE upload = ? ORDER BY used DESC", [upload]
            ).fetchone()
        return row and row[0]


def _safe_name(name: str) -> str:
    """A relative path that stays inside its folder, whatever the browser sent."""
    parts = [sanitize_filename(part, "_") for part in PurePosixPath(name.replace("\\", "/")).parts]
    return "/".join(part for part in parts if part.strip("._")) or "upload"


def _write_durably(path: Path, content: bytes | memoryview) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
