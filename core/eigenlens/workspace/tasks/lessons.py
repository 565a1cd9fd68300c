"""The task that draws a screen of the Learn page."""

import json
from dataclasses import dataclass
from typing import Any

from eigenlens.lessons import LESSONS
from eigenlens.workspace.tasks.fitting import Source, Task, Work


@dataclass(frozen=True)
class Teach(Task[dict[str, str]]):
    """One "screen" of a lesson, as JSON."""

    lesson: str
    part: int
    value: Any

    @property
    def source(self) -> Source:
        return Source("lessons")

    def run(self, work: Work) -> dict[str, str]:
        return {"screen": json.dumps(vars(LESSONS[self.lesson].parts[self.part].draw(self.value)))}
