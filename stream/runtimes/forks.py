"""A runtime that goes on working in a forked process.

The engines' own threads and a GPU's context do not survive a fork, and a call that waits for them
never returns. So a child runs each model on ONNX Runtime on the CPU, in the calling thread.
"""

import os
import sys
import threading
import weakref
from typing import Final

from toolsight.stream.common.arrays import Array
from toolsight.stream.runtimes.contract import Runtime

_used = _forked_after_use = False
_alive: Final[weakref.WeakSet["ForkSafe"]] = weakref.WeakSet()
_inherited: Final[list[Runtime]] = []
"""Never freed, since that too would wait for the parent's threads."""


class ForkSafe:
    def __init__(self, runtime: Runtime) -> None:
        self.signature, self.description = runtime.signature, runtime.description
        self.batch_size, self.lanes = runtime.batch_size, runtime.lanes
        self._runtime: Runtime | None = runtime
        self._opening = threading.Lock()
        _alive.add(self)
        global _used
        _used = True

    def run(self, batch: Array) -> list[Array]:
        return (self._runtime or self._reopen()).run(batch)

    def _reopen(self) -> Runtime:
        from toolsight.stream.runtimes.onnx_runtime import SessionRuntime

        with self._opening:
            if self._runtime is None:
                self._runtime = SessionRuntime(self.signature.file, self.lanes, 1)
            return self._runtime

    def _abandon(self) -> None:
        if self._runtime:
            _inherited.append(self._runtime)
        self._runtime, self._opening = None, threading.Lock()


def engines_are_inherited() -> bool:
    """Whether this process was forked from one that had started OpenVINO or a GPU."""
    return _forked_after_use


def _in_child() -> None:
    global _forked_after_use
    _forked_after_use = _used
    for runtime in _alive:
        runtime._abandon()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_in_child)
