"""What the native peers share: their input, and one way to time them."""

import statistics
import sys
import time

import numpy as np
from threadpoolctl import threadpool_limits


def read_doubles():
    return np.frombuffer(sys.stdin.buffer.read()).copy()


def timed(name, work, runs=3):
    """The median time on one thread, of at least `runs` runs and 0.4 s, and the answer."""
    times = []
    with threadpool_limits(1):
        while len(times) < runs or sum(times) < 0.4:
            began = time.perf_counter()
            answer = work()
            times.append(time.perf_counter() - began)
    return {"name": name, "ms": 1000 * statistics.median(times), "answer": np.asarray(answer).tolist()}
