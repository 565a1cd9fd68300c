"""A bundle: one ZIP with the data, a view and its fits, for another server. docs/storage.md gives the format.

A bundle is untrusted. The data are read anew from their original files, and fits are taken only as arrays.
"""

import io
import json
import re
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens.data.limits import check
from eigenlens.data.sources import refusing
from eigenlens.errors import InputError
from eigenlens.methods.method import Fit
from eigenlens.workspace.projects.links import make_link, task_from, with_source
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.shown import Shown
from eigenlens.workspace.storage import archive
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import EXAMPLE

FORMAT = 1
SUFFIX = ".eigenlens"
MOST_FITS, LONGEST_INDEX = 500, 50_000_000


def write_bundle(cache: Cache, view: View, steps: Sequence[Shown]) -> bytes:
    source, store = view.source, cache.store
    jobs = list({job.key: job for step in steps for job in step.jobs}.values())
    folders = {f"fits/{number}": cache.place(job.key) for number, job in enumerate(jobs)}
    uploads = {"data": None if source.is_example else source.upload, "annotations": source.annotations}
    folders |= {name: store.upload_folder(upload) for name, upload in uploads.items() if upload}
    # An upload's id and a link's token are secrets of this server.
    anonymous = {"upload": source.upload if source.is_example else "data", "annotations": None, "link": None}
    index = {
        "format": FORMAT,
        "view": with_source(json.loads(view.to_json()), **anonymous),
        "jobs": [with_source(job.to_plain(), **anonymous) for job in jobs],
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        bundle.writestr("bundle.json", json.dumps(index))
        for name, folder in folders.items():
            for path in sorted(filter(Path.is_file, folder.rglob("*"))):
                bundle.write(path, f"{name}/{path.relative_to(folder).as_posix()}")
    return file.getvalue()


def open_bundle(store: Store, owner: str, content: bytes | memoryview) -> str:
    """Store a bundle's data as this owner's upload, and return the token of a link to its view."""
    with refusing("The bundle"), zipfile.ZipFile(io.BytesIO(content)) as bundle:
        members = [each for each in bundle.infolist() if not each.is_dir()]
        check("files", len(members), "The bundle")
        check("unpacked_bytes", sum(each.file_size for each in members), "The bundle")
        index = _index(bundle)

        def inside(folder: str) -> dict[str, bytes]:
            return {
                each.filename.removeprefix(folder): bundle.read(each)
                for each in members
                if each.filename.startswith(folder)
            }

        View.from_json(json.dumps(index["view"]))  # refuse a bad view before anything is stored
        data, annotations = inside("data/"), inside("annotations/")
        example = index["view"]["source"]["upload"]
        if not data and not example.startswith(EXAMPLE):
            raise InputError("The bundle holds no data. Export it again.")
        with tempfile.TemporaryDirectory(dir=store.scratch) as scratch:
            fits = [_unpacked(inside(f"fits/{n}/"), Path(scratch, str(n))) for n in range(len(index["jobs"]))]
            source: dict[str, Any] = {
                "upload": store.add_upload(owner, data) if data else example,
                "annotations": store.add_upload(owner, annotations) if annotations else None,
                "link": None,
            }
            view = View.from_json(json.dumps(with_source(index["view"], **source)))
            jobs = [task_from("Job", plain, **source) for plain in index["jobs"]]
            return make_link(
                store, owner, view, zip(jobs, fits, strict=True), view.title or "An opened bundle"
            )


def _index(bundle: zipfile.ZipFile) -> dict[str, Any]:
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


def _unpacked(files: dict[str, bytes], folder: Path) -> Path:
    folder.mkdir()
    for name, content in files.items():
        if re.fullmatch(r"tree\.json|\d{1,4}\.npy", name):
            (folder / name).write_bytes(content)
    tree = (folder / archive.TREE).read_text()
    fit = archive.read(folder) if '"csr"' not in tree else None
    if not isinstance(fit, Fit) or fit.scores.ndim != 2 or not np.isfinite(fit.scores).all():
        raise InputError("A fit in the bundle is damaged. Export it again.")
    return folder
