import json
from pathlib import Path

from toolsight.training.run_record import hash_files, write_run_record


def test_the_hash_follows_content_alone(tmp_path):
    a, b, c = (tmp_path / name for name in "abc")
    for path, text in ((a, "one"), (b, "two"), (c, "one")):
        path.write_text(text)
    assert hash_files([a, b]) == hash_files([b, c]) != hash_files([a, c])


def test_the_record_holds_what_repeats_a_run(tmp_path):
    (data := tmp_path / "data").write_text("samples")
    write_run_record(tmp_path / "run", 7, {"rate": 0.1, "source": Path("photos")}, [data])
    record = json.loads((tmp_path / "run" / "run.json").read_text())
    assert (record["seed"], record["settings"]) == (7, {"rate": 0.1, "source": "photos"})
    assert record["data"] == {"files": 1, "sha256": hash_files([data])}
    assert "numpy" in record["versions"]
