"""The folder that holds users' data: uploads, views and links. docs/storage.md gives the format."""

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
    token TEXT PRIMARY KEY, upload TEXT NOT NULL, link TEXT, body BLOB NOT NULL, used REAL NOT NULL
);
CREATE INDEX IF NOT EXISTS views_by_upload ON views (upload, used);
CREATE TABLE IF NOT EXISTS links (
    token TEXT PRIMARY KEY, owner TEXT NOT NULL, upload TEXT NOT NULL, annotations TEXT,
    title TEXT NOT NULL, made REAL NOT NULL
);
"""


def default_home() -> Path:
    return Path(os.environ.get("EIGENLENS_HOME") or user_data_path("eigenlens", appauthor=False))


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    bytes: int
    used: float


@dataclass(frozen=True)
class Link:
    token: str
    owner: str
    upload: str
    annotations: str | None
    title: str
    made: float


class Store:
    def __init__(self, home: Path) -> None:
        self.home = home.absolute()
        self.scratch = self.home / "scratch"
        self.home.mkdir(parents=True, exist_ok=True)
        if not (self.home / "index.sqlite").exists():
            self.home.chmod(0o700)
        with self.database() as index:
            found = index.execute("PRAGMA user_version").fetchone()[0]
            if found > FORMAT:
                raise InputError(
                    f"The store in {self.home} has format {found}, and this Eigenlens reads up to {FORMAT}. "
                    "Upgrade Eigenlens, or set EIGENLENS_HOME to another folder."
                )
            if found < FORMAT:
                first = (
                    f"INSERT INTO secret SELECT x'{secrets.token_hex()}' "
                    f"WHERE NOT EXISTS (SELECT * FROM secret);"
                )
                index.executescript(
                    f"BEGIN IMMEDIATE; {SCHEMA} {first} PRAGMA user_version = {FORMAT}; COMMIT;"
                )
            self._secret = index.execute("SELECT value FROM secret").fetchone()[0]
        for name in ("uploads", "links", "cache", "scratch"):
            (self.home / name).mkdir(exist_ok=True)

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        """One transaction. The journal is SQLite's default, which unlike WAL works on a shared folder."""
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
        named = {safe_name(name): content for name, content in sorted(files.items())}
        if len(named) < len(files):
            raise InputError("Two of the files have the same name. Rename one.")
        upload = self.token(
            owner, *(name + hashlib.sha256(content).hexdigest() for name, content in named.items())
        )
        if not self.upload_folder(upload).exists():
            with self.building(self.upload_folder(upload)) as draft:
                for name, content in named.items():
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).write_bytes(content)
        first = next(iter(named)).split("/")[0]
        title = first if len(named) == 1 or "/" in next(iter(named)) else f"{first} and {len(named) - 1} more"
        with self.database() as index:
            index.execute(
                "REPLACE INTO uploads VALUES (?, ?, ?, ?, ?)", [upload, owner, title, size, time.time()]
            )
        return upload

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

    def upload_folder(self, upload: str) -> Path:
        return self.home / "uploads" / upload

    def link_folder(self, token: str) -> Path:
        return self.home / "links" / token

    def uploads(self, owner: str) -> list[Upload]:
        with self.database() as index:
            query = "SELECT id, name, bytes, used FROM uploads WHERE owner = ? ORDER BY used DESC"
            return [Upload(*row) for row in index.execute(query, [owner])]

    def delete_upload(self, upload: str, owner: str) -> None:
        """Remove an upload of this owner's, with its views, links and results."""
        with self.database() as index:
            if not index.execute("DELETE FROM uploads WHERE id = ? AND owner = ?", [upload, owner]).rowcount:
                return
            index.execute("DELETE FROM views WHERE upload = ?", [upload])
            links = index.execute(
                "SELECT token, owner FROM links WHERE ? IN (upload, annotations)", [upload]
            ).fetchall()
        for token, maker in links:
            self.revoke(token, maker)
        self._remove(self.upload_folder(upload), self.home / "cache" / upload)

    def add_link(self, link: Link) -> None:
        with self.database() as index:
            index.execute("REPLACE INTO links VALUES (?, ?, ?, ?, ?, ?)", list(vars(link).values()))

    def link(self, token: str) -> Link | None:
        with self.database() as index:
            row = index.execute("SELECT * FROM links WHERE token = ?", [token]).fetchone()
        return Link(*row) if row else None

    def links(self, owner: str) -> list[Link]:
        with self.database() as index:
            return [
                Link(*row)
                for row in index.execute("SELECT * FROM links WHERE owner = ? ORDER BY made DESC", [owner])
            ]

    def revoke(self, token: str, owner: str) -> None:
        """End a link of this owner's, and every address that was reached through it."""
        with self.database() as index:
            if not index.execute("DELETE FROM links WHERE token = ? AND owner = ?", [token, owner]).rowcount:
                return
            index.execute("DELETE FROM views WHERE link = ?", [token])
        self._remove(self.link_folder(token), self.home / "cache" / token)

    def save_view(self, upload: str, body: str, link: str | None = None) -> str:
        """Views never change: an address keeps meaning what it meant when it was copied."""
        token, now = self.token("view", body), time.time()
        with self.database() as index:
            index.execute("PRAGMA synchronous = NORMAL")
            index.execute(
                "REPLACE INTO views VALUES (?, ?, ?, ?, ?)",
                [token, upload, link, zlib.compress(body.encode()), now],
            )
        return token

    def use(self, *uploads: str | None) -> None:
        """Start these uploads' time to expiry anew."""
        with self.database() as index:
            index.executemany(
                "UPDATE uploads SET used = ? WHERE id = ?", [(time.time(), each) for each in uploads]
            )

    def view(self, token: str) -> str | None:
        with self.database() as index:
            row = index.execute("SELECT body FROM views WHERE token = ?", [token]).fetchone()
        return zlib.decompress(row[0]).decode() if row else None

    def latest_view(self, upload: str) -> str | None:
        with self.database() as index:
            query = "SELECT token FROM views WHERE upload = ? AND link IS NULL ORDER BY used DESC"
            row = index.execute(query, [upload]).fetchone()
        return row and row[0]

    @staticmethod
    def _remove(*folders: Path) -> None:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)


def safe_name(name: str) -> str:
    """A relative path that stays inside its folder, whatever the browser or a bundle sent."""
    parts = [sanitize_filename(part, "_") for part in PurePosixPath(name.replace("\\", "/")).parts]
    return "/".join(part for part in parts if part.strip("._")) or "upload"
