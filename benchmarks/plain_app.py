"""The obvious Streamlit script, which the dashboard is timed against. It caches every fit."""

import io

import numpy as np
import pandas as pd
import plotly.express as px
import streamlit as st
from sklearn.decomposition import NMF, PCA
from sklearn.manifold import TSNE


@st.cache_data
def read(content: bytes) -> tuple[np.ndarray, pd.Series]:
    table = pd.read_csv(io.BytesIO(content))
    X = table.drop(columns="kind")
    return (X / X.std()).to_numpy(), table["kind"]


@st.cache_data
def scores(X: np.ndarray, method: str, value: int) -> np.ndarray:
    if method == "t-SNE":
        return TSNE(perplexity=value, n_jobs=-1).fit_transform(X)
    return PCA(value).fit_transform(X) if method == "PCA" else NMF(value).fit_transform(X - X.min(axis=0))


if file := st.file_uploader("Data"):
    X, labels = read(file.getvalue())
    settings = {
        "PCA": st.slider("PCA rank", 1, 50, 5),
        "NMF": st.slider("NMF rank", 1, 50, 5),
        "t-SNE": st.slider("Perplexity", 5, 100, 30, 5),
    }
    for column, (method, value) in zip(st.columns(3), settings.items(), strict=True):
        Y = scores(X, method, value)
        figure = px.scatter(
            x=Y[:, 0], y=Y[:, 1], color=labels, title=f"{method} at {value}.", render_mode="webgl"
        )
        column.plotly_chart(figure, key=method, on_select="rerun")
