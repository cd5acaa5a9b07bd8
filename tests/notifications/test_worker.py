import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from inbox import clock
from inbox.notifications import delivery, worker

SLOW, QUICK = 1, 2


def test_a_slow_address_delays_no_other_and_is_not_sent_to_twice_at_once(monkeypatch):
    release, sent = threading.Event(), []

    def send_due(address_id):
        sent.append(address_id)
        if address_id == SLOW:
            release.wait()

    monkeypatch.setattr(delivery, "schedule", lambda: ([SLOW, QUICK], clock.now()))
    monkeypatch.setattr(delivery, "send_due", send_due)
    monkeypatch.setattr(worker, "run", lambda pool, work, *arguments: asyncio.to_thread(work, *arguments))
    monkeypatch.setattr(worker, "SECONDS_BETWEEN_MESSAGES", 0)
    monkeypatch.setattr(worker, "SECONDS_BETWEEN_CHECKS", 0.001)

    async def work_until_the_quick_one_has_had_three():
        task = asyncio.create_task(worker.send_notifications())
        try:
            async with asyncio.timeout(30):
                while sent.count(QUICK) < 3 or SLOW not in sent:
                    await asyncio.sleep(0.001)
        finally:
            task.cancel()
            release.set()

    # On a thread of its own, since a browser test may have left an event loop running on this one.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, work_until_the_quick_one_has_had_three()).result()
    assert sent.count(SLOW) == 1
