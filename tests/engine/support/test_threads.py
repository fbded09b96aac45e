import weakref

import numpy as np

from engine.support.threads import map_tasks


def test_helpers_that_never_started_hold_no_answers(monkeypatch):
    monkeypatch.setenv("CLUSTER_STUDIO_THREADS", "64")  # more helpers than threads, so most stay queued

    def answers_outlive_their_call(_):
        held = [weakref.ref(answer) for answer in map_tasks(np.zeros, [3, 4])]
        return any(answer() is not None for answer in held)

    assert not any(map_tasks(answers_outlive_their_call, range(200)))
