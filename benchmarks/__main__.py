"""Prints each benchmark as Markdown."""

import click

from benchmarks import family, features, fits, load, page, planted

NAMES = (
    "tsne",
    "nmf",
    "pca",
    "quality",
    "reading",
    "family",
    "advice",
    "page",
    "features",
    "load",
    "cluster",
)


@click.command()
@click.argument("only", nargs=-1, type=click.Choice(NAMES))
@click.option("--vectors", multiple=True, help="A file of vectors to add to the t-SNE benchmark.")
@click.option("--text", multiple=True, help="A file of documents to add to the NMF benchmark.")
def main(only: tuple[str, ...], vectors: list[str], text: list[str]) -> None:
    suites = {
        "tsne": lambda: fits.tsne(vectors),
        "nmf": lambda: fits.nmf(text),
        "pca": fits.pca,
        "quality": fits.quality_table,
        "reading": fits.reading,
        "family": family.methods,
        "advice": planted.report,
        "page": page.pages,
        "features": features.features,
        "load": load.viewers,
        "cluster": load.beyond_memory,
    }
    for name in only or NAMES:
        print(f"\n## {name}\n")
        suites[name]()


if __name__ == "__main__":
    main()
