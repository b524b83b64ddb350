"""A process that dies at a chosen step of its work on the disk."""

import os
from contextlib import ExitStack, contextmanager, suppress
from unittest import mock

STEPS = "rename", "replace", "link", "unlink", "rmdir", "fsync"


class Killed(BaseException):
    pass


@contextmanager
def killed_at(step):
    """From that step on, each fails, so that nothing is tidied. Yields the list of those tried."""
    tried = []

    def mortal(name, call):
        def take_step(*arguments, **options):
            tried.append(name)
            if step is not None and len(tried) > step:
                raise Killed
            return None if name == "fsync" else call(*arguments, **options)

        return take_step

    with suppress(Killed), ExitStack() as stack:
        for name in STEPS:
            stack.enter_context(mock.patch.object(os, name, mortal(name, getattr(os, name))))
        yield tried
