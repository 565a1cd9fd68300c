"""A progress bar for the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from eigenlens.methods.method import OnStep, Step


@contextmanager
def progress_bar(title: str, shown: bool | None = None) -> Iterator[OnStep]:
    if not (sys.stderr.isatty() if shown is None else shown):
        yield lambda step: None
        return
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
    with tqdm(desc=title, total=1.0, delay=1, leave=False, bar_format=layout, miniters=0) as bar:

        def on_step(step: Step) -> None:
            bar.set_postfix_str(step.text, refresh=False)
            bar.update((bar.n if step.share is None else step.share) - bar.n)

        yield on_step
