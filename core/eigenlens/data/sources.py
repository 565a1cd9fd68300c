"""From paths to the files behind them, and from bytes to text."""

import gzip
import io
import os
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from eigenlens.data.limits import check
from eigenlens.errors import InputError

_UTF8_FLAG = 0x800
_LITTER = {"__macosx", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class File:
    """One file, on disk or inside an archive. Nothing is read until it is asked for."""

    name: str
    """A posix path, relative to the folder or archive that holds the file."""
    size: int
    """In bytes, unpacked."""
    open: Callable[[], IO[bytes]]
    path: Path | None = None
    """Where these very bytes lie on disk, if they do."""

    @property
    def suffix(self) -> str:
        """In lower case, with its dot."""
        return PurePosixPath(self.name).suffix.lower()

    def read(self, at_most: int | None = None) -> bytes:
        # Asking for no more than the declared size disarms an archive that understates it.
        with refusing(self.name), self.open() as stream:
            return stream.read(self.size if at_most is None else min(at_most, self.size))


def gather(paths: Iterable[str | os.PathLike[str]]) -> list[File]:
    """Expand folders, ZIPs and .gz files, within the limits and without hidden files.

    Among several paths, the files of a folder or ZIP keep its name as their first folder.
    """
    given = [Path(path).expanduser() for path in paths]
    files: list[File] = []
    unpacked = 0
    for path in given:
        prefix = f"{path.stem}/" if len(given) > 1 else ""
        with refusing(path.name):
            for file in _expand(path, prefix):
                files.append(_gunzipped(file, unpacked) if file.suffix == ".gz" else file)
                unpacked += files[-1].size
                check("files", len(files), path.name)
                check("unpacked_bytes", unpacked, path.name)
    if not files:
        names = ", ".join(path.name for path in given) or "an empty list"
        raise InputError(f"There are no files in {names}. Choose a file, or a folder or ZIP that holds some.")
    return files


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding used: the one given, a byte-order mark's, UTF-8 or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=["utf-8", "windows-1252"])
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"


@contextmanager
def refusing(name: str) -> Iterator[None]:
    """Turn whatever a parser raises over a bad file into an InputError that names the file."""
    try:
        yield
    except (InputError, ImportError, MemoryError):
        raise
    except FileNotFoundError as error:
        raise InputError(f"There is no file or folder named {name}. Check the path.") from error
    except Exception as error:
        # An OSError's own text holds the full path.
        cause = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0][:200]
        raise InputError(
            f"{name} cannot be read ({cause.rstrip('.') or type(error).__name__}). "
            "Check that it is complete, has no password and has the right extension, or save it again."
        ) from error


def _expand(path: Path, prefix: str) -> Iterator[File]:
    if path.is_dir():
        for folder, subfolders, names in os.walk(path):
            subfolders[:] = sorted(name for name in subfolders if not is_litter(name))
            for child in (Path(folder, name) for name in sorted(names) if not is_litter(name)):
                if child.is_file():
                    yield _on_disk(child, prefix + child.relative_to(path).as_posix())
    elif path.suffix.lower() == ".zip":
        check("bytes", path.stat().st_size, path.name)
        archive = zipfile.ZipFile(path)  # closes when the last of its files is dropped
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            name = _member_name(member).replace("\\", "/").lstrip("/")
            if not member.is_dir() and not is_litter(name):
                yield File(prefix + name, member.file_size, partial(archive.open, member))
    else:
        yield _on_disk(path, path.name)


def _member_name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and ZIP's default is an old DOS code page."""
    if not member.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            return unicodedata.normalize("NFC", member.filename.encode("cp437").decode())
    return member.filename


def _on_disk(path: Path, name: str) -> File:
    file = File(name, path.stat().st_size, lambda: path.open("rb"), path)
    check("bytes", file.size, name)
    return file


def _gunzipped(file: File, unpacked: int) -> File:
    def unpack() -> IO[bytes]:
        return gzip.open(file.path or io.BytesIO(file.read()))  # type: ignore[return-value]

    # The size in a gzip trailer wraps at 4 GB and can be false, so count, keeping nothing.
    size = 0
    with unpack() as stream:
        while block := stream.read(1 << 22):
            size += len(block)
            check("unpacked_bytes", unpacked + size, file.name)
    return File(file.name[: -len(".gz")], size, unpack)


def is_litter(name: str) -> bool:
    """Whether this path is hidden, or is something that an operating system or an editor left behind."""
    return any(part.startswith((".", "~$")) or part.lower() in _LITTER for part in PurePosixPath(name).parts)
