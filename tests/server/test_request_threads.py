import asyncio
import threading

from asgiref.sync import sync_to_async

from inbox.server import request_threads


def test_requests_at_once_have_a_thread_each_and_later_ones_reuse_those_that_were_kept():
    count = request_threads.KEPT + 3
    together, used = threading.Barrier(count, timeout=20), []

    def view():
        together.wait()
        used.append(threading.current_thread())

    async def two_waves():
        application = request_threads.with_reused_threads(sync_to_async(view))
        for _ in range(2):
            await asyncio.gather(*(application() for _ in range(count)))

    asyncio.run(two_waves())
    first, second = set(used[:count]), set(used[count:])
    assert (len(first), len(second), len(first & second)) == (count, count, request_threads.KEPT)


def test_a_request_that_its_server_cancels_keeps_its_thread_to_its_end():
    async def cancelled_midway():
        began, go_on, ended = asyncio.Event(), asyncio.Event(), asyncio.Event()

        async def django():
            began.set()
            await go_on.wait()
            await sync_to_async(threading.current_thread)()
            ended.set()

        request = asyncio.create_task(request_threads.with_reused_threads(django)())
        await began.wait()
        request.cancel()
        await asyncio.wait([request])
        go_on.set()
        return await asyncio.wait_for(ended.wait(), 20)

    assert asyncio.run(cancelled_midway())
