"""The named endpoints, through gradio_client."""

import json
from pathlib import Path

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image

from toolsight.stream.analysis.recording import analyze
from toolsight.training.circles.generator import generate_circles
from toolsight.training.circles.settings import CircleRecipe
from toolsight.training.distortions.generator import distort_picture
from toolsight.training.distortions.settings import Recipe


@pytest.fixture(scope="module")
def client(server, tmp_path_factory):
    return Client(server.url, download_files=tmp_path_factory.mktemp("downloads"), verbose=False)


def test_only_the_named_endpoints_are_offered(client):
    offered = client.view_api(return_format="dict")["named_endpoints"]
    assert set(offered) == {"/detect", "/analyze", "/circle", "/distortions", "/feeds"}


def test_detect(client, footage):
    for mirror, tools in (
        (False, ["forceps", "needle_driver"]),
        (True, ["needle_driver", "forceps"]),
    ):
        found = client.predict(handle_file(footage.still), mirror=mirror, api_name="/detect")
        assert [hand["tool"] for hand in found["hands"]] == tools


def test_analyze_gives_the_librarys_own_tables(client, footage, tmp_path):
    files = client.predict(handle_file(footage.clip), annotate=False, api_name="/analyze")
    assert "annotated.mp4" not in files
    assert json.loads(Path(files["summary.json"]).read_text())["frames"] == 60
    local = analyze(footage.clip, tmp_path).folder / "hands.csv"
    assert Path(files["hands.csv"]).read_text() == local.read_text()


def test_circle(client, tmp_path):
    ((pixels, truth),) = generate_circles(CircleRecipe(noise_level=0.1), 1)
    Image.fromarray(pixels).save(tmp_path / "circle.png")
    found = client.predict(handle_file(tmp_path / "circle.png"), api_name="/circle")["circle"]
    assert found["radius"] == pytest.approx(truth.radius, abs=1)


def test_distortions(client, footage, tmp_path):
    Image.fromarray(distort_picture(footage.pixels, Recipe(("blob",)), 1).pixels).save(
        tmp_path / "a.png"
    )
    found = client.predict(handle_file(tmp_path / "a.png"), api_name="/distortions")
    assert [fault["kind"] for fault in found["distortions"]] == ["blob"]


def test_errors_name_their_cause(client, footage, tmp_path):
    (tmp_path / "notes.png").write_text("not a picture")
    with pytest.raises(AppError, match=r"^notes.png: not a picture$"):
        client.predict(handle_file(tmp_path / "notes.png"), api_name="/detect")
    with pytest.raises(AppError, match=r"^notes.png: "):
        client.predict(handle_file(tmp_path / "notes.png"), api_name="/analyze")
    with pytest.raises(AppError, match="unknown smoother"):
        client.predict(handle_file(footage.clip), smoother="best", api_name="/analyze")
    with pytest.raises(AppError, match="handle_file"):
        client.predict(str(footage.still), api_name="/detect")
