"""The one thread that uses the GPU, for as long as the process lives.

ONNX Runtime captures a CUDA graph for each thread that runs a session, and never frees it. A
capture also fails if any other thread uses the GPU meanwhile, even just to free memory.
"""

import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, Final, TypeVar

Result = TypeVar("Result")

_calls: Final[SimpleQueue[tuple[Callable[[], Any], Future[Any]]]] = SimpleQueue()
_starting: Final = threading.Lock()


def on_gpu_thread(work: Callable[[], Result]) -> Result:
    with _starting:
        if _thread.ident is None:
            _thread.start()
    outcome: Future[Result] = Future()
    _calls.put((work, outcome))
    return outcome.result()


def freed_on_gpu_thread(owner: object, held: dict[str, Any]) -> None:
    """Empties `held` there, once its owner is gone."""
    weakref.finalize(owner, _calls.put, (held.clear, Future())).atexit = False


def _serve() -> None:
    while True:
        _call(*_calls.get())


def _call(work: Callable[[], Any], outcome: Future[Any]) -> None:
    try:
        outcome.set_result(work())
    except BaseException as error:
        outcome.set_exception(error)


_thread: Final = threading.Thread(target=_serve, name="gpu", daemon=True)
