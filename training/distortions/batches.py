"""Training batches: from worker processes without end, or from a fixed set in memory."""

from collections import deque
from collections.abc import Iterator
from itertools import count
from typing import Final

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.utils.data import DataLoader, Dataset

from toolsight.stream.errors import InputError
from toolsight.training.distortions.loss import Batch
from toolsight.training.distortions.samples import Packed, Samples, pack

GPU_SHOWINGS: Final = 4
"""A GPU learns faster than CPUs generate, so it sees each picture this often, turned anew."""
REMEMBERED_CHUNKS: Final = 64


def as_batch(packed: Packed, device: torch.device | None = None) -> Batch:
    return Batch(*(torch.from_numpy(part).to(device) for part in packed))


def turned(batch: Batch, random: Generator) -> Batch:
    """One of the eight flips and quarter turns, which keep every kind what it is."""
    pictures, labels, corners = batch
    if random.random() < 0.3:
        pictures, corners = pictures.transpose(1, 2), corners.flip(3)
    x, y = corners.unbind(3)
    if random.random() < 0.5:
        pictures, x = pictures.flip(2), 1 - x
    if random.random() < 0.3:
        pictures, y = pictures.flip(1), 1 - y
    return Batch(pictures.contiguous(), labels, torch.stack([x, y], 3))


class _Chunks(Dataset[Batch | InputError]):
    def __init__(self, samples: Samples, size: int) -> None:
        self.samples, self.size = samples, size

    def __getitem__(self, step: int) -> Batch | InputError:
        indices = range(step * self.size, (step + 1) * self.size)
        try:
            return as_batch(pack(map(self.samples.sample, indices)))
        except InputError as error:
            return error  # Raised in a worker, it would reach the user wrapped in a traceback.


def _use_one_thread(worker: int) -> None:
    cv2.setNumThreads(0)


def streamed_batches(
    samples: Samples, size: int, seed: int, device: torch.device, workers: int, first_step: int
) -> Iterator[Batch]:
    showings = GPU_SHOWINGS if device.type == "cuda" else 1
    loader = DataLoader(
        _Chunks(samples, -(-size // showings)),
        batch_size=None,
        sampler=count(first_step),
        num_workers=workers,
        worker_init_fn=_use_one_thread,
        pin_memory=device.type == "cuda",
    )
    # OpenCV's pool of threads does not survive a fork, so it is put away for that moment.
    threads = cv2.getNumThreads()
    cv2.setNumThreads(0)
    fresh = iter(loader)
    cv2.setNumThreads(threads)
    recent: deque[Batch] = deque(maxlen=REMEMBERED_CHUNKS if showings > 1 else 1)
    for step, chunk in enumerate(fresh, first_step):
        if isinstance(chunk, InputError):
            raise chunk
        random = np.random.default_rng([seed, step])
        recent.append(Batch(*(part.to(device, non_blocking=True) for part in chunk)))
        chosen = [-1, *random.integers(len(recent), size=showings - 1)]
        chunks = [turned(recent[index], random) for index in chosen]
        yield Batch(*map(torch.cat, zip(*chunks, strict=True)))


def fixed_batches(whole: Batch, size: int, seed: int, first_step: int) -> Iterator[Batch]:
    """One epoch."""
    random = np.random.default_rng([seed, first_step])
    order = torch.from_numpy(random.permutation(len(whole.labels))).to(whole.labels.device)
    for indices in order[: len(order) // size * size].view(-1, size):
        yield turned(Batch(*(part[indices] for part in whole)), random)
