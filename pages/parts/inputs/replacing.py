"""Putting another file in a project, such as next month's."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from eigenlens.data.dataset import Dataset
from eigenlens.figures.blocks import notes
from eigenlens.workspace.projects import rereading
from eigenlens.workspace.projects.project import project_name
from eigenlens.workspace.tasks.fitting import Source
from pages.parts.inputs.reading import reading_options
from pages.parts.inputs.trials import cancel_button, tried
from pages.parts.inputs.uploads import uploader
from pages.parts.state.session import current
from pages.parts.widgets.blocks import draw
from pages.parts.widgets.text import say
from pages.server.lifespan import workspace


def replacement_uploader() -> None:
    st.caption("The preparation, labels, names and story stay. You then see what no longer applies.")
    uploader("Upload the new data", lambda upload: _try(Replacement(upload)), accept_multiple_files=True)


def _try(replacement: "Replacement") -> None:
    current().trial = replacement.draw


@dataclass(frozen=True)
class Replacement:
    upload: str
    choices: dict[str, Any] = field(default_factory=dict)
    """Where the new file is read in another way than the old."""
    keep_model: bool | None = None
    """None until the person has chosen."""

    def draw(self) -> None:
        session = current()
        datasets = self._read()
        if datasets is None:
            with st.container(horizontal=True):
                cancel_button("Dismiss")
                self._other_readings(None)
            return
        before, after = datasets[session.data.source], datasets[self._in(session.data.source)]
        if self.keep_model is not None:
            change = rereading.replace_data(
                self.upload, self.choices, datasets.__getitem__, keep_model=self.keep_model, name=self._name()
            )
            if tried(change.edit(session.tab.project).data.prepare, "Preparing the data"):
                selected = (
                    rereading.moved_view(session.view, before, after)
                    if not session.view.step
                    else session.view.unselected()
                )
                session.trial = None
                session.change(change)
                session.tab.view = selected.unzoomed().detached()
                st.rerun()
        with st.container(border=True):
            name = workspace().store.upload_name(self.upload)
            say(
                "Replace the data with {}: {:,} samples x {:,} features".format(name, *after.values.shape),
                "name",
            )
            lost = list(rereading.left_behind(session.tab.project, before, after))
            draw(notes(lost or ["All of your work applies to the new file."]))
            with st.container(horizontal=True):
                self._button("Refit", False, "Learn the preparation and every model anew, from the new file.")
                self._button(
                    "Keep the model", True, "Place the new rows on the old models, so that the axes stay."
                )
                cancel_button()
                self._other_readings(after)

    def _name(self) -> str | None:
        """A project that is still called after its file is called after the new one."""
        store, project = workspace().store, current().tab.project
        return (
            project_name(store, Source(self.upload))
            if project.name == project_name(store, project.data.source)
            else None
        )

    def _in(self, source: Source) -> Source:
        return rereading.replacing_source(source, self.upload, self.choices)

    def _read(self) -> dict[Source, Dataset] | None:
        """The data of the project and of its steps, each with the old file and with the new."""
        project, datasets = current().tab.project, {}
        for old in dict.fromkeys([project.data.source, *(step.data.source for step in project.story)]):
            for source in (old, self._in(old)):
                if (dataset := tried(source, "Reading the data")) is None:
                    return None
                datasets[source] = dataset
        return datasets

    def _button(self, label: str, keep_model: bool, help: str) -> None:
        st.button(
            label, type="primary", help=help, on_click=_try, args=[replace(self, keep_model=keep_model)]
        )

    def _other_readings(self, dataset: Dataset | None) -> None:
        def reread(_: str, **choices: Any) -> None:
            _try(Replacement(self.upload, self.choices | choices))

        with st.popover("Read it another way"):
            reading_options(self._in(current().data.source), dataset, reread, on_trial=True)
