"""The sheets of an upload that could not be read, so that another can be chosen."""

from dataclasses import dataclass

from eigenlens.data.readers import workbooks
from eigenlens.data.sources import gather, refusing
from eigenlens.errors import InputError
from eigenlens.workspace.tasks.fitting import Name, Source, Task, Work


@dataclass(frozen=True)
class ListSheets(Task[tuple[str, ...]]):
    upload: Name

    @property
    def source(self) -> Source:
        return Source(self.upload)

    def run(self, work: Work) -> tuple[str, ...]:
        try:
            with refusing("The upload"):
                files = gather(work.cache.store.upload_paths(self.upload))
                books = [file for file in files if file.suffix in workbooks.SUFFIXES]
                return tuple(workbooks.sheet_names(books[0])) if books else ()
        except InputError:  # reading it has said why
            return ()
