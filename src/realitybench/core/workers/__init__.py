"""Run a function over many jobs, on this machine's cores or on a Ray cluster."""

from realitybench.core.workers.cluster import Cluster
from realitybench.core.workers.local import all_cores
from realitybench.core.workers.pool import (
    WorkerDied,
    Workers,
    at_most,
    call_where_work_is,
    choose_workers,
    work_through,
)

__all__ = [
    "Cluster",
    "WorkerDied",
    "Workers",
    "all_cores",
    "at_most",
    "call_where_work_is",
    "choose_workers",
    "work_through",
]
