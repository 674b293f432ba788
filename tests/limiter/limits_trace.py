"""Records what Python's `limits` 5.8.0 decides on seeded traces, for peers.rs to compare.

    pip install limits==5.8.0
    python tests/limiter/limits_trace.py > tests/limiter/limits_trace.txt

A line is a limit, then GAP:COST for each request, ending in + if it passed or - if not.
A gap is in ticks of 1/64 s, which are exact both as floats and in nanoseconds.
"""

import random
from unittest.mock import patch

from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter, RateLimiter, SlidingWindowCounterRateLimiter

START = 1_800_000_000
TICKS_PER_SECOND = 64


def trace(limiter: RateLimiter, count: int, seconds: int) -> str:
    """Offers about twice the limit, in bursts and lulls."""
    rng = random.Random(count * seconds)
    window = seconds * TICKS_PER_SECOND
    ticks, requests = 0, []
    with patch("time.time", lambda: START + ticks / TICKS_PER_SECOND):
        for _ in range(300):
            gap = rng.randrange(window * 2 if rng.random() < 0.02 else window // count + 2)
            ticks += gap
            cost = min(count, rng.choice([1, 1, 1, 2, 3]))
            passed = limiter.hit(RateLimitItemPerSecond(count, seconds), "client", cost=cost)
            requests.append(f"{gap}:{cost}{'+' if passed else '-'}")
    return " ".join(requests)


for count, seconds in [(1, 1), (3, 2), (10, 1), (10, 60), (7, 13), (40, 3600)]:
    for name, limiter in [
        ("sliding-log", MovingWindowRateLimiter(MemoryStorage())),
        ("sliding-counter", SlidingWindowCounterRateLimiter(MemoryStorage())),
    ]:
        print(f"{name}:{count}/{seconds}s {trace(limiter, count, seconds)}")
