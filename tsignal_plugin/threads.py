"""How many cores this job may use, and a crew of threads that keeps to that number."""

import math
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from tsignal_plugin.errors import InputError

CGROUPS = Path("/sys/fs/cgroup")
QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # v2 and v1
GRANTS = ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK")


def count_threads(requested: int | None) -> int:
    """`requested`, or else what the environment grants; never more than the system allows."""
    if requested is not None and requested < 1:
        raise InputError(f"threads must be at least 1, not {requested}")
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()]
    for names in QUOTA_FILES:
        with suppress(OSError, ValueError):  # no such cgroup, or a quota of "max"
            quota, period = " ".join((CGROUPS / name).read_text() for name in names).split()
            limits.append(math.ceil(int(quota) / int(period)))
    if requested:
        limits.append(requested)
    else:
        grants = (os.environ.get(name, "").split(",")[0] for name in GRANTS)
        limits += [int(grant) for grant in grants if grant.isdecimal()]
    return min((limit for limit in limits if limit and limit > 0), default=1)


class Crew:
    """A thread pool that counts the calling thread, which takes on jobs while it waits."""

    def __init__(self, threads: int) -> None:
        self._jobs: deque[tuple[Future[None], Callable[[], None]]] = deque()
        self._pool = ThreadPoolExecutor(threads - 1) if threads > 1 else None

    def submit(self, job: Callable[[], None]) -> Future[None]:
        future: Future[None] = Future()
        self._jobs.append((future, job))
        if self._pool:
            self._pool.submit(self._work)
        return future

    def wait(self, future: Future[None]) -> None:
        while not future.done() and self._work():
            pass
        future.result()

    def close(self) -> None:
        self._jobs.clear()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _work(self) -> bool:
        try:
            future, job = self._jobs.popleft()
        except IndexError:
            return False
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)
        return True
