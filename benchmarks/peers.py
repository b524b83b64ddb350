"""Ultralytics' own exports, as the peers that toolsight is timed against."""

import contextlib
import sys
from pathlib import Path
from typing import Any

import torch
import yaml
from ultralytics import YOLO

from benchmarks import DATA
from toolsight.training.hands.checkpoints import build_network, load_network

CACHE = Path(__file__).resolve().parents[1] / "runs" / "peers"
STOCK_SIZE = 640


def checkpoint(stock: bool) -> tuple[Path, int | tuple[int, int]]:
    """A `.pt` and its `imgsz`. The stock YOLOv5nu is untrained, which spares it NMS and drawing."""
    network = load_network()
    size = STOCK_SIZE if stock else network.input_wh[::-1]
    if stock:
        network = build_network("n", list(network.names.values()))
    path = CACHE / ("yolov5nu.pt" if stock else "ours.pt")
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        torch.save({"model": network.eval(), "train_args": {}}, path)
    return path, size


def openvino_int8(stock: bool) -> tuple[Any, int | tuple[int, int]]:
    """The fastest export on a CPU. Delete runs/peers after changing the bundled weights."""
    path, size = checkpoint(stock)
    exported = CACHE / f"{path.stem}_int8_openvino_model"
    if not exported.exists():
        names = (DATA / "vts" / "train.txt").read_text().split()[:32]
        (CACHE / "stills.txt").write_text("\n".join(str(DATA / "vts/images" / n) for n in names))
        stills = str(CACHE / "stills.txt")
        model = YOLO(path)
        data = {"train": stills, "val": stills, "names": model.names}
        (CACHE / "data.yaml").write_text(yaml.safe_dump(data))
        with contextlib.redirect_stdout(sys.stderr):
            model.export(format="openvino", quantize=8, imgsz=size, data=CACHE / "data.yaml")
    return YOLO(exported, task="detect"), size
