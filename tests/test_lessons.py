import json

import plotly.graph_objects as go
import pytest

from eigenlens.lessons import LESSONS
from eigenlens.lessons.codes import WORKING_SET
from eigenlens.methods import METHODS

PARTS = {f"{key}: {part.title}": part for key, lesson in LESSONS.items() for part in lesson.parts}


@pytest.mark.parametrize("part", PARTS.values(), ids=PARTS)
def test_a_part_draws_valid_figures_that_change_with_its_control(part):
    assert part.pick or part.start in part.stops
    values = (
        [(), part.start, part.stops]
        if part.pick
        else part.stops
        if len(part.stops) < 8
        else [part.stops[0], part.stops[-1]]
    )
    screens = [part.draw(value) for value in values]
    for block in (block for screen in screens for block in screen.blocks if not isinstance(block, str)):
        go.Figure(block)
    assert len({json.dumps(vars(screen), allow_nan=False) for screen in screens}) == len(screens)


def test_every_lesson_leads_to_a_page():
    assert {lesson.page for lesson in LESSONS.values()} <= set(METHODS)


def test_what_the_lessons_say_is_so():
    assert "cosines are 1.00 and 0.91" in PARTS["words: Search"].draw(2).reading
    assert "reads 10 of 10" in PARTS["pixels: Train a network"].draw(1000).reading
    assert "3, 4; 8, 9" in PARTS["pixels: Pick pixels"].draw(("y1 x0", "y1 x4", "y2 x0", "y3 x2")).reading
    assert "Complementary pairs" in PARTS["pixels: Pick pixels"].draw(WORKING_SET).reading
