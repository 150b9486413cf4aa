"""Killing a run at each of its steps."""

import multiprocessing
import os
import signal
import sys
from itertools import count

from sentrank.run import claim


def killed_at_step(step, run):
    """Run in a child that gets SIGKILL as it is about to publish or to move its `step`th file."""

    def child():
        steps, move = count(), claim._move

        def audit(event, _):
            if event == "os.rename" and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        claim._move = lambda *given: audit("os.rename", None) or move(*given)
        sys.addaudithook(audit)
        run()

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0
