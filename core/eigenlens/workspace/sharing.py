"""What others are given of a project: one view, or the story. Links, bundles and reports all start here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from eigenlens.figures.blocks import Block, Waiting
from eigenlens.workspace.exports import bundle, report, slides
from eigenlens.workspace.projects.links import Link, make_link
from eigenlens.workspace.projects.project import Project
from eigenlens.workspace.projects.view import Display, View
from eigenlens.workspace.scenes.scene import Scene
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.tasks.fitting import Job, Task


@dataclass(frozen=True)
class Shared:
    project: Project
    """Only what the recipient is to have."""
    view: View
    title: str
    steps: Sequence[tuple[Scene | list[Block], View]]

    @staticmethod
    def of_view(name: str, scene: Scene) -> "Shared":
        view = scene.spelled_out()
        return Shared(Project(name, scene.context.data.snapshot()), view, scene.title, [(scene, view)])

    @staticmethod
    def of_story(project: Project, scenes: Sequence[Scene | list[Block]]) -> "Shared":
        """Its data are those of its first step, so that nothing is given away which no step shows."""
        story = project.story
        title = f"Story: {story[0].view.title or project.name}"
        steps = [(scene, step.view) for scene, step in zip(scenes, story, strict=True)]
        return Shared(
            Project(project.name, story[0].data, story), View("story", display=Display(slide=0)), title, steps
        )

    @property
    def scenes(self) -> list[Scene]:
        return [scene for scene, _ in self.steps if isinstance(scene, Scene)]

    @property
    def is_fitted(self) -> bool:
        """Whether each step has its pictures, or the reason why it has none."""
        return all(map(is_settled, (scene for scene, _ in self.steps)))

    def is_complete(self) -> bool:
        """Asks for all that a report holds, and returns whether it is there."""
        for scene, view in self.steps:
            slides.slide(scene, view, lambda content: "", quality=True)
        awaited = [(scene.context.fetcher, task) for scene in self.scenes for task in scene.context.awaited]
        for fetcher, task in awaited:
            fetcher.fetch(task)  # someone is now waiting for what was left to idle time
        return self.is_fitted and not awaited

    def tasks(self) -> list[Task[Any]]:
        return [task for scene in self.scenes for task in scene.lasting_tasks()]

    def report(self) -> bytes:
        return report.report(self.project.name, self.steps)

    def bundle(self, cache: Cache) -> bytes:
        jobs: list[Job] = [
            each.job for scene in self.scenes for each in scene.fits if each.job and each.result
        ]
        return bundle.write_bundle(cache, self.project, self.view, jobs)


def is_settled(scene: Scene | list[Block]) -> bool:
    return scene.is_fitted if isinstance(scene, Scene) else not isinstance(scene[0], Waiting)


def share(cache: Cache, project_id: str, shared: Shared) -> Link:
    results = [(task, cache.place(task.key)) for task in shared.tasks()]
    return make_link(cache.store, project_id, shared.project, shared.view, results, shared.title)
