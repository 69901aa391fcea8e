"""Shares work among the cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from typing import TypeVar

# A login node has many cores, and many users.
MOST_WORKERS = 8

Item = TypeVar("Item")


def end_with_the_parent() -> None:
    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    # After Ctrl-C the parent waits for the files in hand.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def for_each(work: Callable[[Item], None], items: Iterable[Item]) -> None:
    """This process makes the next items meanwhile, but no more than keep the workers busy."""
    count = min(len(os.sched_getaffinity(0)), MOST_WORKERS)
    # Forked workers need not import matplotlib again, and their collectors need not search it.
    gc.freeze()
    with ProcessPoolExecutor(count, multiprocessing.get_context("fork"), end_with_the_parent) as pool:
        pending: set[Future[None]] = set()
        for item in items:
            pending.add(pool.submit(work, item))
            if len(pending) > count:
                done, pending = wait(pending, return_when=FIRST_COMPLETED)
                for future in done:
                    future.result()
        for future in pending:
            future.result()
