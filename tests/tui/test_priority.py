import asyncio
import threading

import pytest

from grepglass.search.cancel import Cancelled
from grepglass.tui import priority
from grepglass.tui.priority import YieldingToken, run_with_priority


def checking(token):
    worker = threading.Thread(target=token.check)
    worker.start()
    return worker


def test_a_worker_pauses_while_the_screen_is_busy_and_goes_on_once_it_is_idle(monkeypatch):
    monkeypatch.setattr(priority, "_LONGEST_PAUSE_SECONDS", 600)
    monkeypatch.setattr(priority, "_SCREEN", priority._ScreenState())

    async def screen():
        await asyncio.sleep(0.01)
        worker = checking(YieldingToken())
        worker.join(0.05)
        assert worker.is_alive()
        await asyncio.to_thread(worker.join)

        cancelled = YieldingToken()
        cancelled.cancel()
        with pytest.raises(Cancelled):
            cancelled.check()

    run_with_priority(screen())


def test_a_screen_that_waits_for_a_worker_does_not_wait_for_ever():
    async def screen():
        await asyncio.sleep(0.01)
        (worker := checking(YieldingToken())).join(60)
        assert not worker.is_alive()

    run_with_priority(screen())
