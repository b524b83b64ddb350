"""Wall-clock times as text."""

import time
from functools import lru_cache


def utc_text(utc_s: float) -> str:
    """ISO 8601, to the millisecond."""
    seconds, milliseconds = divmod(round(utc_s * 1000), 1000)
    return f"{_second_text(seconds)}.{milliseconds:03d}Z"


@lru_cache(maxsize=64)
def _second_text(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
