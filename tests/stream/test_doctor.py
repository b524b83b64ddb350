from tests.needs import toolsight
from toolsight.stream import doctor
from toolsight.stream.runtimes import machine


def problems():
    return {f.subject: f.text for f in doctor.examine() if f.verdict == "problem"}


def test_a_sound_installation():
    run = toolsight("doctor")
    assert run.returncode == 0, run.stdout
    assert run.stdout.count("ms a picture") == 4


def test_both_onnxruntime_wheels(tmp_path, monkeypatch):
    for name in "onnxruntime", "onnxruntime_gpu":
        (info := tmp_path / f"{name}-1.30.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.30\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "pip uninstall -y onnxruntime-gpu onnxruntime" in problems()["ONNX Runtime"]


def test_a_gpu_without_its_libraries(monkeypatch):
    def missing(file, batch_size):
        raise RuntimeError("libcudnn.so.9: cannot open shared object file")

    monkeypatch.setattr(machine, "nvidia_card", lambda: "Test card")
    monkeypatch.setattr("toolsight.stream.runtimes.cuda.cuda_runtime", missing)
    found = problems()
    assert list(found) == ["GPU"]
    assert "libcudnn" in found["GPU"]
    assert "pip install '.[gpu]'" in found["GPU"]
