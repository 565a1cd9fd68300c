"""Cells by genes: Cell Ranger's folders and .h5 files, and AnnData's .h5ad."""

import io
import re
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from eigenlens.arrays import Array, Matrix
from eigenlens.data.dataset import Dataset
from eigenlens.data.limits import check, check_shape
from eigenlens.data.readers.arrays import as_floats, check_sparse, read_matrix_market
from eigenlens.data.readers.dialect import read_text
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File, refusing
from eigenlens.data.tables.columns import is_whole, label_columns
from eigenlens.data.tables.table import counted, find_name, listed, made_unique
from eigenlens.errors import InputError

SUFFIXES = frozenset({".h5", ".h5ad", ".hdf5"})
LISTINGS = ("barcodes.tsv", "features.tsv", "genes.tsv")

_GENES = "Gene Expression"
_LOOKED_AT = 1_000_000  # values, to tell counts from what was made of them

Triplet = tuple[File, File, File]
"""A matrix, its barcodes and its features."""


def tenx_triplets(files: list[File]) -> dict[str, Triplet]:
    """By what their names start with: a folder, or a sample's prefix. Filtered cells go before raw ones."""
    by_name = {file.name: file for file in files}
    found = {}
    for file in files:
        start = file.name.removesuffix("matrix.mtx")
        barcodes = by_name.get(f"{start}barcodes.tsv")
        features = by_name.get(f"{start}features.tsv") or by_name.get(f"{start}genes.tsv")
        if start != file.name and barcodes and features:
            found[start] = (file, barcodes, features)
    return {
        start: each for start, each in found.items() if not re.search(r"raw_(feature|gene)_bc", start)
    } or found


def read_tenx(triplets: dict[str, Triplet], reading: Reading) -> Dataset:
    """Several samples with the same features are stacked, under the label "sample"."""
    matrices, cells, features = [], [], []
    for start, (matrix, barcodes, genes) in triplets.items():
        with refusing(matrix.name):
            matrices.append(sparse.csr_array(read_matrix_market(matrix, reading).values.T))
            names = _listing(barcodes, ["barcode"], matrices[-1].shape[0])["barcode"]
            features.append(_listing(genes, ["id", "symbol", "type"], matrices[-1].shape[1]))
        if not features[-1].equals(features[0]):
            raise InputError(f"{genes.name} lists other features than the first sample. Give one sample.")
        sample = start.strip("/_.-")
        cells.append(
            pd.DataFrame({"sample": sample}, sample + " " + names)
            if len(triplets) > 1
            else pd.DataFrame(index=names)
        )
    name = PurePosixPath(matrix.name).parent.name or matrix.name
    return _from_cell_ranger(sparse.vstack(matrices, "csr"), pd.concat(cells), features[0], name)


def _listing(file: File, columns: list[str], count: int) -> pd.DataFrame:
    lines = read_text(file, None, whole=True)[0].strip().splitlines()
    if len(lines) not in (count, count + 1):  # the one more is a header
        raise InputError(
            f"{file.name} has {counted(len(lines), 'line')}, and the matrix needs {count:,}. "
            "Give the three files of one run."
        )
    frame = pd.DataFrame([line.split("\t")[: len(columns)] for line in lines[-count:]], dtype="str")
    return frame.set_axis(columns[: frame.shape[1]], axis=1)


def _from_cell_ranger(counts: Any, cells: pd.DataFrame, features: pd.DataFrame, name: str) -> Dataset:
    notes = ["Recognised as Cell Ranger's counts: the cells are the samples."]
    if "type" in features and 0 < (is_gene := (features["type"] == _GENES).to_numpy()).sum() < len(features):
        notes.append(
            f"Left out the features that are not genes: {listed(features['type'][~is_gene].unique())}."
        )
        counts, features = counts[:, is_gene], features[is_gene]
    features = features.set_axis(features.get("symbol", features["id"]))
    return replace(_dataset(counts, cells, features, name, notes), id_name="barcode", turned=True)


def read_hdf5(file: File, reading: Reading) -> Dataset:
    import h5py

    with h5py.File(file.path or io.BytesIO(file.read())) as root:
        _check_contents(root, file.name)
        if "obs" in root and "var" in root:
            return _read_anndata(root, file.name, reading)
        groups = [each for each in root.values() if isinstance(each, h5py.Group) and "barcodes" in each]
        if not groups:
            raise InputError(
                f"{file.name} is neither AnnData nor Cell Ranger's matrix. Save it as CSV, Parquet or .npy."
            )
        group = groups[0]
        places = {"id": "features/id", "symbol": "features/name", "type": "features/feature_type"}
        places = places if "features" in group else {"id": "genes", "symbol": "gene_names"}
        features = pd.DataFrame({name: _array(group[place]) for name, place in places.items()})
        counts = _sparse(group, sparse.csr_array, group["shape"][()][::-1], file.name)
        return _from_cell_ranger(counts, pd.DataFrame(index=_array(group["barcodes"])), features, file.name)


def _check_contents(root: Any, name: str) -> None:
    """HDF5 can compress without bound, and can point at other files on this computer."""
    import h5py

    links: dict[str, Any] = {}
    root.visititems_links(links.__setitem__)
    arrays = [root[path] for path, link in links.items() if isinstance(link, h5py.HardLink)]
    arrays = [each for each in arrays if isinstance(each, h5py.Dataset)]
    if any(isinstance(link, h5py.ExternalLink) for link in links.values()) or any(
        each.external or each.is_virtual for each in arrays
    ):
        raise InputError(f"{name} refers to other files. Save it again with all its data inside.")
    check("unpacked_bytes", sum(each.nbytes for each in arrays if each.shape), name)


def _read_anndata(root: Any, name: str, reading: Reading) -> Dataset:
    """X, or the layer that `reading.sheet` names."""
    layers = {"X": root["X"]} if "X" in root else {}
    layers |= dict(root.get("layers", {})) | ({"raw": root["raw/X"]} if "raw/X" in root else {})
    chosen = find_name(reading.sheet, list(layers)) if reading.sheet else next(iter(layers), None)
    if chosen is None:
        raise InputError(f"{name} has no matrix {reading.sheet or 'X'!r}. It has {listed(layers) or 'none'}.")
    stored = layers.pop(chosen)
    if hasattr(stored, "shape"):
        check_shape(stored.shape[0], stored.shape[1], name)
        values = stored[()]
    else:
        layout = sparse.csc_array if "csc" in str(stored.attrs.get("encoding-type")) else sparse.csr_array
        values = _sparse(stored, layout, stored.attrs["shape"], name)
    notes = [f'Read the matrix "{chosen}". The others are {listed(layers)}.'] if layers else []
    data = _dataset(
        values, _frame(root["obs"]), _frame(root["raw/var" if chosen == "raw" else "var"]), name, notes
    )
    return replace(data, id_name="cell", sheets=(chosen, *layers))


def _sparse(group: Any, layout: Any, shape: Array, name: str) -> Any:
    check_sparse(tuple(shape.tolist()), group["data"].size, name)
    matrix = layout((group["data"][()], group["indices"][()], group["indptr"][()]), shape=tuple(shape))
    matrix.check_format(full_check=True)  # an index out of range would crash compiled code
    return matrix


def _frame(group: Any) -> pd.DataFrame:
    if hasattr(group, "dtype"):
        raise ValueError("it was written before anndata 0.7")
    columns = {str(name): _column(group, name) for name in group.attrs["column-order"]}
    return (
        pd.DataFrame(columns)
        .reindex(range(len(index := _column(group, group.attrs["_index"]))))
        .set_axis(index)
    )


def _column(group: Any, name: str) -> Any:
    stored = group[name]
    if "categories" in stored.attrs:  # as anndata 0.7 wrote them
        return pd.Categorical.from_codes(stored[()], _array(group[stored.attrs["categories"]]))
    if hasattr(stored, "dtype"):
        return _array(stored)
    if "codes" in stored:
        return pd.Categorical.from_codes(stored["codes"][()], _column(stored, "categories"))
    return pd.Series(_array(stored["values"])).mask(stored["mask"][()]).array


def _array(stored: Any) -> Array:
    return stored.asstr("utf-8")[()] if stored.dtype.kind in "OS" else stored[()]


def _dataset(
    values: Matrix, cells: pd.DataFrame, genes: pd.DataFrame, name: str, notes: list[str]
) -> Dataset:
    if values.shape != (len(cells), len(genes)) or 0 in values.shape:
        raise ValueError("its matrix does not fit its lists of cells and genes")
    if isinstance(values, np.ndarray):
        values = as_floats(values)
        some = values.ravel()[:_LOOKED_AT]
    else:
        values = sparse.csr_array(values, dtype=np.float32 if values.dtype != np.float64 else np.float64)
        values.sum_duplicates()
        some = values.data[:_LOOKED_AT]
    ids = pd.Index(made_unique(cells.index.astype("str").tolist())[0], dtype="str")
    features = pd.Index(made_unique(genes.index.astype("str").tolist())[0], dtype="str")
    labels, about = (label_columns(each.reset_index(drop=True))[0] for each in (cells, genes))
    return Dataset(
        values,
        ids,
        features,
        labels.set_axis(ids),
        "table",
        tuple(notes),
        name,
        feature_annotations=about.set_axis(features) if about.shape[1] else None,
        measures="counts" if is_whole(some) and not (some < 0).any() else "expression",
    )
