"""Fits through `el.fit`, beside the peers with their own defaults."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

import eigenlens as el
from benchmarks import data
from benchmarks.contender import timed

HEADER = (
    "| Work | Tool | Seconds | Peak MB | Quality | Its time / ours |\n| --- | --- | --- | --- | --- | --- |"
)


def race(method: str, name: str, peers: list[str], **settings: Any) -> None:
    X = data.named(name)
    work = ", ".join([f"{Path(name).name} ({X.shape[0]:,} x {X.shape[1]:,})", *map(str, settings.values())])
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/X.np{'z' if sparse.issparse(X) else 'y'}"
        sparse.save_npz(path, X) if sparse.issparse(X) else np.save(path, X)
        ours = np.nan
        for tool in ["Eigenlens", *peers]:
            command = [
                sys.executable,
                "-m",
                "benchmarks.contender",
                json.dumps([tool, method, path, settings]),
            ]
            ran = subprocess.run(command, capture_output=True, text=True, check=False)
            if ran.returncode:
                print(f"| {work} | {tool} | failed: {ran.stderr.strip().splitlines()[-1:]} | | | |")
                continue
            seconds, peak, quality = json.loads(ran.stdout.splitlines()[-1]).values()
            ours, ratio = (seconds, "") if tool == "Eigenlens" else (ours, f"{seconds / ours:.1f}")
            print(f"| {work} | {tool} | {seconds:.3g} | {peak:,.0f} | {quality:.6g} | {ratio} |", flush=True)
            work = ""


def tsne(vectors: list[str]) -> None:
    print(HEADER)
    for name in [
        "digits",
        *(f"fashion {rows} x 50" for rows in (2000, 10_000, 70_000)),
        "term vectors",
        *vectors,
    ]:
        race("tsne", name, ["scikit-learn-intelex", "openTSNE"])
    race("tsne", "fashion 700000 x 50", [])


def nmf(texts: list[str]) -> None:
    print(HEADER)
    for loss in ("frobenius", "kl"):
        for name, rank in [
            (name, rank) for name in ("fashion 10000", "fashion held out") for rank in (20, 49)
        ]:
            race("nmf", name, ["scikit-learn"], rank=rank, loss=loss)
        for name, rank in [(name, rank) for name in ("docstrings", *texts) for rank in (5, 20)]:
            race("nmf", name, ["scikit-learn"], rank=rank, loss=loss)


def pca() -> None:
    print(HEADER)
    for name in ("fashion 70000", "fashion offset", "wide", "digits"):
        race("pca", name, ["scikit-learn"], rank=50)


def quality_table() -> None:
    for name in ("fashion 70000 x 50", "fashion 70000"):
        X = data.named(name)
        seconds, tsne = timed(lambda X=X: el.fit(X, "tsne", progress=False))
        results = [el.fit(X, "pca"), el.fit(X, "nmf"), tsne]
        table = timed(lambda results=results: el.compare(results))[0]
        print(f"- {name}: {table:.2f} s for three results, {table / seconds:.2f} of t-SNE's {seconds:.1f} s")


def reading() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for rows, columns in ((11_000, 100), (110_000, 100), (1_100_000, 100), (500, 20_000)):
            path = Path(folder, "table.csv")
            pd.DataFrame(np.random.default_rng(0).random((rows, columns))).add_prefix("x").to_csv(
                path, index=False, float_format="%.6f"
            )
            ours, theirs = (
                timed(lambda read=read, path=path: read(path))[0] for read in (el.load, pd.read_csv)
            )
            size = f"{rows:,} x {columns:,}, {path.stat().st_size / 1e6:.0f} MB"
            print(
                f"- {size}: {ours:.2f} s, {ours / theirs:.2f} times pandas.read_csv's {theirs:.2f} s",
                flush=True,
            )
