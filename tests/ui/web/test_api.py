"""The named endpoints, through gradio_client."""

import json
from pathlib import Path

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image

from toolsight.stream.analysis.recording import analyze
from toolsight.training.circles.generator import generate_circles
from toolsight.training.circles.settings import CircleRecipe
from toolsight.training.distortions.generator import distort_picture
from toolsight.training.distortions.settings import Recipe

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client(server, tmp_path_factory):
    return Client(server.url, download_files=tmp_path_factory.mktemp("downloads"), verbose=False)


def test_only_the_named_endpoints_are_offered(client):
    offered = client.view_api(return_format="dict")["named_endpoints"]
    assert set(offered) == {"/detect", "/analyze", "/circle", "/distortions", "/feeds"}


def test_the_snippets_of_the_api_page_send_files(server):
    offered = httpx.get(f"{server.url}/gradio_api/info").json()["named_endpoints"]
    for name in ("/detect", "/analyze", "/circle", "/distortions"):
        snippet = offered[name]["code_snippets"]["python"]
        assert "import Client, handle_file" in snippet and "=handle_file('" in snippet


def test_detect(client, footage):
    for mirror, tools in (
        (False, ["forceps", "needle_driver"]),
        (True, ["needle_driver", "forceps"]),
        ("false", ["forceps", "needle_driver"]),
    ):
        found = client.predict(handle_file(footage.still), mirror=mirror, api_name="/detect")
        assert [hand["tool"] for hand in found["hands"]] == tools


def test_a_call_by_plain_http_may_leave_out_the_last_arguments(server, footage):
    with httpx.Client(base_url=f"{server.url}/gradio_api", timeout=45) as plain:
        (path,) = plain.post("/upload", files={"files": footage.still.read_bytes()}).json()
        file = {"path": path, "meta": {"_type": "gradio.FileData"}}
        call = plain.post("/call/detect", json={"data": [file, False]}).json()
        assert '"needle_driver"' in plain.get(f"/call/detect/{call['event_id']}").text


def test_detect_takes_a_network_and_masks(client, footage):
    def detect(**options):
        return client.predict(handle_file(footage.still), **options, api_name="/detect")

    for network in ("fast", "general"):
        found = detect(network=network)
        assert (found["network"], len(found["hands"])) == (network, 2)
    found = detect(network="fast", masks=[list(footage.right_box)])
    assert [hand["hand"] for hand in found["hands"]] == ["left"]
    with pytest.raises(AppError, match="network should be 'auto', 'fast' or 'general', not 'best'"):
        detect(network="best")
    with pytest.raises(AppError, match="is not a region"):
        detect(crop="top left")


def test_analyze_takes_a_network_looks_and_a_view(client, footage):
    options = {"network": "fast", "looks": 5, "masks": ["0,0,0.1,0.1"], "hands_only": "true"}
    files = client.predict(handle_file(footage.mirrored), **options, api_name="/analyze")
    settings = json.loads(Path(files["summary.json"]).read_text())["settings"]
    assert [settings[key] for key in options] == ["fast", 5, [[0, 0, 0.1, 0.1]], True]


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
    found = client.predict(
        handle_file(tmp_path / "a.png"), threshold="0.5", api_name="/distortions"
    )
    assert [fault["kind"] for fault in found["distortions"]] == ["blob"]
    Image.fromarray(footage.pixels // 6).save(tmp_path / "b.png")
    found = client.predict(handle_file(tmp_path / "b.png"), api_name="/distortions")
    assert found["faults"] == ["dark"]


def test_errors_name_their_cause(client, footage, tmp_path):
    (tmp_path / "notes.png").write_text("not a picture")
    with pytest.raises(AppError, match=r"^notes.png: not a picture$"):
        client.predict(handle_file(tmp_path / "notes.png"), api_name="/detect")
    with pytest.raises(AppError, match=r"^notes.png: "):
        client.predict(handle_file(tmp_path / "notes.png"), api_name="/analyze")
    with pytest.raises(AppError, match="unknown smoother"):
        client.predict(handle_file(footage.clip), smoother="best", api_name="/analyze")
    with pytest.raises(AppError, match=r"^mirror should be a valid boolean.*, not 'maybe'$"):
        client.predict(handle_file(footage.still), mirror="maybe", api_name="/detect")
    for threshold in ("high", [0.5], 2, "nan"):
        with pytest.raises(AppError, match=r"threshold (should|must) be"):
            client.predict(handle_file(footage.still), threshold, api_name="/distortions")
    with pytest.raises(AppError, match="handle_file"):
        client.predict(str(footage.still), api_name="/detect")
