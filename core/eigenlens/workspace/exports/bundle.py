"""A bundle: one ZIP with a project's data, a view and its fits, for another server. See docs/storage.md.

A bundle is untrusted. The data are read anew from their original files, and fits are taken only as arrays.
"""

import io
import json
import re
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens.data.limits import check
from eigenlens.data.sources import refusing
from eigenlens.errors import InputError
from eigenlens.methods.method import Fit
from eigenlens.numerics.parallel import serial_blas
from eigenlens.workspace.format_1.views import Converter
from eigenlens.workspace.projects.library import Library, Saved
from eigenlens.workspace.projects.project import Project, project_name
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.storage import archive
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import EXAMPLE, Job, Source, Work, adapter
from eigenlens.workspace.tasks.kept import keep, open_cache
from eigenlens.workspace.tasks.sources import map_sources, uploads_in, with_results

FORMAT = 2
SUFFIX = ".eigenlens"
MOST_FITS, LONGEST_INDEX = 500, 200_000_000
LACKS_A_FILE = "The bundle lacks one of its data files. Export it again."


@dataclass(frozen=True)
class Contents:
    """bundle.json, besides its format."""

    project: Project
    view: View
    jobs: tuple[Job, ...]


def write_bundle(cache: Cache, project: Project, view: View, jobs: Sequence[Job]) -> bytes:
    jobs = list({job.key: job for job in jobs}.values())
    numbers = {
        upload: str(number) for number, upload in enumerate(_uploads(project))
    }  # ids are this server's secrets
    folders = {f"fits/{number}": cache.place(job.key) for number, job in enumerate(jobs)}
    if not all(map(archive.is_sound, folders.values())):
        raise InputError("A result was cleared from the cache just now. Reload the page, and try again.")
    folders |= {
        f"files/{number}": cache.store.folder("uploads", upload) for upload, number in numbers.items()
    }
    contents = map_sources(Contents(project, view, tuple(jobs)), _renaming(lambda upload: numbers[upload]))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        index = {"format": FORMAT, **adapter(Contents).dump_python(contents, mode="json")}
        bundle.writestr("bundle.json", json.dumps(index))
        for name, folder in folders.items():
            for path in sorted(filter(Path.is_file, folder.rglob("*"))):
                bundle.write(path, f"{name}/{path.relative_to(folder).as_posix()}")
    return file.getvalue()


def _uploads(value: object) -> list[str]:
    return sorted(upload for upload in uploads_in(value) if not upload.startswith(EXAMPLE))


def _renaming(name: Callable[[str], str]) -> Callable[[Source], Source]:
    """Gives a source's uploads other names. An example keeps its own."""

    def renamed(source: Source) -> Source:
        upload = source.upload if source.is_example else name(source.upload)
        return replace(source, upload=upload, tables=tuple(map(name, source.tables)), results=None)

    return renamed


def open_bundle(library: Library, owner: str, content: bytes | memoryview) -> Saved:
    """A new project of this owner's, whose pictures are the bundle's own fits."""
    store = library.store
    with refusing("The bundle"), zipfile.ZipFile(io.BytesIO(content)) as bundle:
        reader = _Reader(store, owner, bundle)
        index = reader.index()
        with tempfile.TemporaryDirectory(dir=store.scratch) as scratch:
            fits = [reader.fit(number, Path(scratch, str(number))) for number in range(len(index["jobs"]))]
            contents = reader.contents_of_format_1(index) if index["format"] == 1 else reader.contents(index)
            name = store.new_token()
            with store.building(store.folder("fits", name)) as draft:
                keep(store, draft, name, zip(contents.jobs, fits, strict=True))
    return library.create(owner, with_results(contents.project, name), contents.view)


class _Reader:
    def __init__(self, store: Store, owner: str, bundle: zipfile.ZipFile) -> None:
        self.store, self.owner, self.bundle = store, owner, bundle
        self.members = [each for each in bundle.infolist() if not each.is_dir()]
        self.uploads: dict[str, str] = {}
        check("files", len(self.members), "The bundle")
        check("unpacked_bytes", sum(each.file_size for each in self.members), "The bundle")

    def index(self) -> dict[str, Any]:
        bundle = self.bundle
        if "bundle.json" not in bundle.namelist() or bundle.getinfo("bundle.json").file_size > LONGEST_INDEX:
            raise InputError("This is not an Eigenlens bundle. Export one from the Share dialog.")
        index = json.loads(bundle.read("bundle.json"))
        if index["format"] > FORMAT:
            raise InputError(
                f"The bundle has format {index['format']}, and this server reads up to {FORMAT}. Upgrade it."
            )
        if len(index["jobs"]) > MOST_FITS:
            raise InputError(f"The bundle has more than {MOST_FITS} fits. Export a shorter story.")
        return index

    def contents(self, index: dict[str, Any]) -> Contents:
        found = adapter(Contents).validate_json(json.dumps(index))
        found = replace(found, jobs=tuple(job.completed() for job in found.jobs))
        if not all(self._names(f"files/{number}/") for number in _uploads(found)):
            raise InputError(LACKS_A_FILE)
        return map_sources(found, _renaming(lambda number: self._upload(f"files/{number}/")))

    def contents_of_format_1(self, index: dict[str, Any]) -> Contents:
        """It held one data file and one table of labels, for all steps."""

        def located(source: Source) -> Source:
            tables = (self._upload("annotations/"),) if self._names("annotations/") else ()
            return replace(
                source, upload=source.upload if source.is_example else self._upload("data/"), tables=tables
            )

        converter = Converter(Work(open_cache(self.store), lambda step: None).obtain, located)
        with serial_blas():
            project, view = converter.project("", index["view"])
            jobs = tuple(converter.job(plain) for plain in index["jobs"])
        return Contents(replace(project, name=project_name(self.store, project.data.source)), view, jobs)

    def _names(self, folder: str) -> list[str]:
        return [each.filename for each in self.members if each.filename.startswith(folder)]

    def _upload(self, folder: str) -> str:
        if folder not in self.uploads:
            files = {name.removeprefix(folder): self.bundle.read(name) for name in self._names(folder)}
            if not files:
                raise InputError(LACKS_A_FILE)
            self.uploads[folder] = self.store.add_upload(self.owner, files)
        return self.uploads[folder]

    def fit(self, number: int, folder: Path) -> Path:
        folder.mkdir()
        for name in self._names(f"fits/{number}/"):
            if re.fullmatch(r"tree\.json|\d{1,4}\.npy", leaf := name.split("/", 2)[2]):
                (folder / leaf).write_bytes(self.bundle.read(name))
        archive.seal(folder)
        fit = archive.read(folder) if '"csr"' not in (folder / archive.TREE).read_text() else None
        if not isinstance(fit, Fit) or fit.scores.ndim != 2 or not np.isfinite(fit.scores).all():
            raise InputError("A fit in the bundle is damaged. Export it again.")
        return folder
