import json

import numpy as np
import pytest
from PIL import Image

from tests.needs import toolsight
from toolsight.stream.video.pictures import read_picture
from toolsight.training.hands.drawn_stills import labelled_stills

pytestmark = pytest.mark.slow


def test_it_saves_each_picture_drawn_and_masked_at_any_size(tmp_path):
    picture = Image.fromarray(next(labelled_stills(0))[0])
    width, height = picture.size
    picture.save(tmp_path / "small.png")
    picture.resize((2 * width, 2 * height)).save(tmp_path / "large.png")
    flags = "--json", "--mask", "0,0,40,30", "--out", tmp_path / "out"
    run = toolsight("detect", tmp_path / "small.png", tmp_path / "large.png", *flags)
    assert run.returncode == 0, run.stderr
    for scale, line in enumerate(map(json.loads, run.stdout.splitlines()), 1):
        assert (line["network"], len(line["hands"])) == ("fast", 2)
        drawn, plain = (read_picture(tmp_path / line[key]).astype(int) for key in ("drawn", "file"))
        assert drawn[: 30 * scale, : 40 * scale].max() < 5
        x1, _, x2, y2 = map(round, line["hands"][0]["box"])
        changed = np.abs(drawn - plain).max(2) > 40
        assert changed[y2 - 4 : y2 + 4, x1:x2].any(0).mean() > 0.8
        assert changed.mean() < 0.2


def test_it_says_which_of_two_views_it_took(tmp_path):
    picture, _ = next(labelled_stills(0))
    noise = np.random.default_rng(0).integers(90, 96, picture.shape, np.uint8)
    Image.fromarray(np.hstack([noise + np.uint8([100, 0, 100]), picture])).save(tmp_path / "a.png")
    line = toolsight("detect", tmp_path / "a.png").stdout
    assert "(fast network); the picture holds 2 camera views, and the right one" in line
