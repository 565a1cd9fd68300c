"""One file a method. To add one, list its METHOD here."""

from eigenlens.errors import InputError
from eigenlens.methods import fa, ica, keyfeatures, kpca, lsa, nmf, pca, sne, svd, tsne, umap, vq
from eigenlens.methods.method import Method
from eigenlens.methods.result import Result

_MODULES = (pca, nmf, tsne, sne, umap, kpca, svd, lsa, vq, ica, fa, keyfeatures)
METHODS: dict[str, Method[Result]] = {module.METHOD.key: module.METHOD for module in _MODULES}


def method_named(key: str) -> Method[Result]:
    """Letter case and hyphens do not matter, so "t-SNE" is "tsne"."""
    method = METHODS.get(str(key).lower().replace("-", ""))
    if method is None:
        raise InputError(f"There is no method {key!r}. Use one of: {', '.join(METHODS)}.")
    return method
