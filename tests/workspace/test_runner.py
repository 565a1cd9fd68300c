import time

import numpy as np
import psutil
import pytest

from eigenlens.methods.settings import Shape
from eigenlens.numerics.parallel import CORES
from eigenlens.workspace.projects.view import Panel
from eigenlens.workspace.running import runner as runner_module
from eigenlens.workspace.running.channel import header_of
from eigenlens.workspace.workspace import Workspace

X = np.random.default_rng(0).random((6000, 8))


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("home"))
    yield workspace
    workspace.close()


@pytest.fixture
def job(space, stored):
    data = stored(space.store, X)
    yield lambda method, seed=0, **params: Panel(method, params, seed).job(data, Shape(*X.shape))
    for viewer in "ab":
        space.runner.want(viewer, [])


def until(condition, keep_alive=lambda: None):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        keep_alive()
        time.sleep(0.01)


def finish(space, task, viewer="a"):
    until(lambda: space.runner.settled(task), lambda: space.runner.hear(viewer))
    return space.get(task)


def stepping(space, task):
    return str(header_of(space.runner.progress(task))["text"]).startswith("Step")


def start_long(space, task, **wanted):
    until(lambda: stepping(space, task), lambda: space.runner.want("a", **(wanted or {"needed": [task]})))


def test_equal_jobs_run_once_and_an_earlier_setting_runs_nothing(space, job):
    first, second, before = job("nmf", rank=3), job("nmf", rank=4), space.runner.started
    space.runner.want("a", [first])
    space.runner.want("b", [job("nmf", rank=3)])
    assert finish(space, first).scores.shape == (6000, 3)
    space.runner.want("a", [second])
    finish(space, second)
    space.runner.want("a", [first])
    assert space.runner.wait([first], 0)
    assert space.runner.started == before + 2


def test_of_ten_slider_values_only_the_last_is_fitted_to_the_end(space, job):
    tasks = [job("tsne", perplexity=value, steps=3000) for value in range(50, 100, 5)] + [
        job("tsne", perplexity=5)
    ]
    for task in tasks[:-1]:
        start_long(space, task)
    space.runner.want("a", tasks[-1:])
    finish(space, tasks[-1])
    assert [task.key in space.cache for task in tasks] == [False] * 10 + [True]


def test_a_running_fit_publishes_its_points_and_does_not_hold_up_another(space, job):
    slow, quick = job("tsne", 1, steps=3000, perplexity=100), job("pca", rank=4)
    start_long(space, slow)
    assert len(space.runner.progress(slow)) > 8 * 6000
    space.runner.want("b", [quick])
    finish(space, quick, "b")
    assert stepping(space, slow)


def test_idle_time_fits_ahead_and_yields_to_a_request(space, job):
    guess, asked = job("tsne", 2, steps=3000, perplexity=100), job("tsne", 3, steps=3000, perplexity=100)
    start_long(space, guess, needed=[], ahead=[guess])
    until(lambda: stepping(space, asked), lambda: space.runner.want("b", [asked]))
    assert not stepping(space, guess) and guess.key not in space.cache
    space.runner.want("b", [])
    space.runner.want("a", [], ahead=[job("pca", rank=6)])
    assert finish(space, job("pca", rank=6))


def test_the_job_of_a_viewer_who_left_is_cancelled(space, job, monkeypatch):
    task = job("tsne", 4, steps=3000, perplexity=100)
    start_long(space, task)
    monkeypatch.setattr(runner_module, "LEASE_SECONDS", 0)
    until(lambda: not stepping(space, task))
    assert task.key not in space.cache


def test_bad_data_fails_with_its_own_message(space, stored):
    task = stored(space.store, np.ones((9, 3)))
    space.runner.want("a", [task])
    assert finish(space, task) is None
    assert "rows are equal" in space.runner.failure(task).message


def test_a_killed_worker_costs_one_job_which_can_be_tried_again(space, job):
    task = job("tsne", 5, steps=1000)
    start_long(space, task)
    worker = next(worker for worker in space.runner.workers if worker.task == task)
    psutil.Process(worker.pid.result()).kill()
    assert finish(space, task) is None
    assert "Try again" in space.runner.failure(task).message
    space.runner.retry(task)
    assert finish(space, task).scores.shape == (6000, 2)


def test_visitors_take_turns_see_their_place_and_quick_jobs_pass_long_ones(space, job):
    room = len(space.runner.workers) - 1
    greedy = [job("tsne", seed, steps=3000, perplexity=100) for seed in range(10, 13 + room)]
    modest, quick = job("tsne", 9, steps=3000, perplexity=100), job("pca", rank=7)
    start_long(space, greedy[0], needed=greedy)
    until(lambda: space.runner.queue[:1] == [modest.key], lambda: space.runner.want("b", [modest]))
    assert header_of(space.runner.progress(greedy[room]))["text"] == "Waiting, number 2 in the queue"
    space.runner.want("b", [modest, quick])
    assert finish(space, quick, "b")
    assert not any(task.key in space.cache for task in greedy)
    assert sum(worker.threads for worker in space.runner.workers if worker.task) <= CORES


@pytest.mark.parametrize(
    ("name", "value", "word"), [("JOB_SECONDS", "0", "time limit"), ("MEMORY", "1000", "memory limit")]
)
def test_a_job_past_a_limit_is_stopped_and_the_next_one_works(space, job, monkeypatch, name, value, word):
    task, after = job("tsne", 6, steps=3000, perplexity=100), job("nmf", len(name))
    start_long(space, task)
    with monkeypatch.context() as patch:
        patch.setenv(f"EIGENLENS_MAX_{name}", value)
        assert finish(space, task) is None
    assert word in space.runner.failure(task).message
    space.runner.want("a", [after])
    assert finish(space, after)
