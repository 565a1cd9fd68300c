"""Text: a file for each document, or one file with a document a line."""

import re
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from eigenlens.data.dataset import Dataset
from eigenlens.data.readers.dialect import read_text
from eigenlens.data.readers.folders import describe, describes_data, natural, skipped_note
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.table import counted
from eigenlens.data.words import count_terms, words
from eigenlens.errors import InputError

SUFFIXES = frozenset({"", ".txt", ".text", ".md", ".rst"})


def read_documents(files: list[File], reading: Reading) -> Dataset:
    """Subfolders become the annotation "folder". Files that are not text are skipped and listed."""
    texts = [file for file in files if file.suffix in SUFFIXES]
    texts = [file for file in texts if not describes_data(file)] or texts
    chosen = {file.name for file in texts}
    notes = skipped_note([file.name for file in files if file.name not in chosen], "other than documents")
    if len(texts) == 1:
        return _from_lines(texts[0], reading, notes)

    names, documents, unreadable = [], [], []
    cause = "Give files that end in .txt or .md."
    for file in sorted(texts, key=lambda file: natural(file.name)):
        try:
            blank = file.size < 100 and not file.read().strip()
            documents.append("" if blank else read_text(file, reading.encoding, whole=True)[0])
            names.append(file.name)
        except InputError as error:
            unreadable.append(file.name)
            cause = str(error)
    if not documents:
        raise InputError(f"None of the files can be read as text. {cause}")
    annotations, name = describe(names, "documents")
    notes += skipped_note(unreadable, "that could not be read as text")
    notes.insert(0, f"Read {counted(len(names), 'file')}, each as a document.")
    column = pd.Series(documents, annotations.index, dtype=str, name="text").str.replace("\r\n", "\n")
    return replace(text_dataset(column, annotations, name=name, notes=notes), id_name="file")


def text_dataset(
    documents: pd.Series, annotations: pd.DataFrame, *, name: str, notes: Iterable[str]
) -> Dataset:
    """Counts of every word in `documents`, which are indexed by row id."""
    documents = documents.fillna("").astype(str)
    counts, terms = count_terms(map(words, documents))
    if terms.empty:
        raise InputError(f"There are no words in {name}. Choose a file or a column that holds text.")
    notes = tuple(notes)
    if empty := int((counts.sum(axis=1) == 0).sum()):
        notes += (f"Found {counted(empty, 'empty document')}, which every fit sets aside.",)
    return Dataset(
        counts, documents.index, terms, annotations, "text", notes, name, metric="cosine", documents=documents
    )


def _from_lines(file: File, reading: Reading, notes: list[str]) -> Dataset:
    text, encoding, _ = read_text(file, reading.encoding, whole=True)
    lines = re.split(r"\r\n?|\n", text.rstrip())
    filled = {str(number): line.strip() for number, line in enumerate(lines, 1) if line.strip()}
    notes = ["Read each line as a document.", *notes]
    if len(filled) < len(lines):
        notes.append(f"Skipped {counted(len(lines) - len(filled), 'empty line')}.")
    documents = pd.Series(filled, dtype=str, name="text")
    data = text_dataset(documents, pd.DataFrame(index=documents.index), name=file.name, notes=notes)
    return replace(data, id_name="line", encoding=encoding)
