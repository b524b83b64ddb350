"""toolsight as a library, inside somebody else's program."""

import os
import subprocess
import sys

import pytest

from tests.media import numbered, write_video

pytestmark = pytest.mark.slow


def run(program, *arguments, environment=None):
    call = [sys.executable, "-c", program, *map(str, arguments)]
    done = subprocess.run(call, capture_output=True, text=True, timeout=120, env=environment)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_it_may_exit_in_the_middle_of_a_video(tmp_path):
    program = "import sys, toolsight; states = toolsight.track(sys.argv[1]); print(next(states)[0])"
    assert run(program, write_video(tmp_path / "clip.mp4", numbered(600))) == "0\n"


def test_it_leaves_the_hosts_ultralytics_and_opencv_settings_alone(tmp_path):
    program = """
import os, sys, cv2
cv2.setNumThreads(3)
import toolsight
list(toolsight.track(sys.argv[1], detector=toolsight.HandDetector(network="fast")))
print(cv2.getNumThreads(), {k: v for k, v in os.environ.items() if k.startswith("YOLO_")})
"""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("YOLO_")}
    video = write_video(tmp_path / "clip.mp4", numbered(3))
    printed = run(program, video, environment=environment | {"YOLO_VERBOSE": "True"})
    assert printed == "3 {'YOLO_VERBOSE': 'True'}\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_child_may_use_an_inherited_detector_or_make_its_own():
    program = """
import multiprocessing, toolsight
from toolsight.training.hands.drawn_stills import labelled_stills

picture, _ = next(labelled_stills(0))
inherited = toolsight.HandDetector(goal="latency")
inherited.load()

def tools(how):
    detector = toolsight.HandDetector() if how == "own" else inherited
    detector.observe_picture(picture * 0)  # Asks the general network too.
    return [hand.tool for hand in toolsight.detect(picture, detector=detector).hands]

expected = tools("inherited")
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(all(expected), pool.map(tools, ["inherited", "own"]) == [expected] * 2)
"""
    assert run(program) == "True True\n"
