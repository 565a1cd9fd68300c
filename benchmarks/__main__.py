"""Prints each benchmark as Markdown."""

from pathlib import Path

import click

from benchmarks import advice, family, features, fits, load, offers, page

NAMES = (
    "tsne",
    "nmf",
    "pca",
    "quality",
    "reading",
    "family",
    "advice",
    "offers",
    "page",
    "features",
    "load",
    "cluster",
)


@click.command()
@click.argument("only", nargs=-1, type=click.Choice(NAMES))
@click.option("--vectors", multiple=True, help="A file of vectors to add to the t-SNE benchmark.")
@click.option("--text", multiple=True, help="A file of documents to add to the NMF benchmark.")
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="BENCHMARK_DATA",
    help="A folder of real data to add to the advice benchmark; see docs/advice.md.",
)
@click.option("--problems", default=100, help="How many problems of each kind the advice benchmark runs.")
def main(
    only: tuple[str, ...], vectors: list[str], text: list[str], data: Path | None, problems: int
) -> None:
    suites = {
        "tsne": lambda: fits.tsne(vectors),
        "nmf": lambda: fits.nmf(text),
        "pca": fits.pca,
        "quality": fits.quality_table,
        "reading": fits.reading,
        "family": family.methods,
        "advice": lambda: advice.report(data, problems),
        "offers": offers.report,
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
