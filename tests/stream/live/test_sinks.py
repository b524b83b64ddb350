import csv
import errno
import json
import os
import shutil
import threading
import time
from pathlib import Path
from weakref import WeakValueDictionary

import cv2
import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.media import decoded, number_in, numbered
from tests.needs import free_port
from tests.stream.live.scripted import (
    ScriptedDetector,
    ScriptedSource,
    alive,
    bench,
    running,
    scripted_session,
)
from tests.stream.live.servers import (
    fetch,
    wait_for,
)
from toolsight.stream.distortions import health
from toolsight.stream.distortions.kinds import Distortion
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.live import feed_watch
from toolsight.stream.live.factory import add_sinks
from toolsight.stream.live.feed_folder import FeedFolder
from toolsight.stream.live.feed_list import list_feeds
from toolsight.stream.live.settings import Outputs
from toolsight.stream.live.sinks import sink
from toolsight.stream.live.sinks.retention import Retention
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.results.editing import edit
from toolsight.stream.results.folder import Results
from toolsight.stream.results.recorder import Recorder
from toolsight.stream.results.recordings import (
    RECORDINGS,
    cover_recordings,
    recorded_footage,
    stamp,
)
from toolsight.stream.settings.analysis import Span
from toolsight.stream.settings.view import View
from toolsight.stream.tracking.edits import AddMask

pytestmark = pytest.mark.slow


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def result_folders(out):
    return sorted(path.parent for path in out.glob("room/*/summary.json"))


def test_results_carry_utc_and_show_an_outage_as_a_gap(tmp_path):
    with running(out=tmp_path, segment_minutes=1 / 60) as (session, source):
        source.send(15)
        source.fail(for_s=5)
        source.send(5)
    (folder,) = result_folders(tmp_path)
    assert folder.name == f"20270115T080000.000Z-{session.run_id}"
    assert rows(folder / "hands.csv")[3]["utc"] == "2027-01-15T08:00:00.100Z"
    right = [(r["start"], r["end"]) for r in rows(folder / "segments.csv") if r["hand"] == "right"]
    assert right == [("0.0", "1.5"), ("6.5", "7.0")]
    results = Results(folder)
    assert (results.summary["complete"], results.summary["frames"]) == (True, 20)
    assert results.summary["events"] == [
        {"kind": "outage", "start": 1.4, "end": 6.5, "reason": "unplugged"}
    ]
    assert list(results.observations()).index(None) == 15
    assert "outage" in (folder / "report.html").read_text().lower()
    recordings = sorted(tmp_path.glob("room/recordings/*.mp4"))
    assert [len(decoded(path)) for path in recordings] == [10, 5, 5]
    assert recordings[2].name == f"room-20270115T080006.500Z-{session.run_id}.mp4"
    assert not session.failures


def test_a_lasting_distortion_becomes_an_event_and_a_mark(tmp_path, monkeypatch):
    class Smudge:
        def __init__(self, *_):
            pass

        def detect(self, pixels):
            return [Distortion("blur", 0.9, (1.0, 2.0, 30.0, 40.0))]

    monkeypatch.setattr(health, "DistortionDetector", Smudge)
    monkeypatch.setattr(health, "_detectors", WeakValueDictionary())
    session = scripted_session(source := ScriptedSource(), health=True)
    add_sinks(session, Outputs(out=tmp_path, video=False))
    with session:
        wait_for(lambda: source.send(1) or "Picture fault: Blur" in session.status()[0].alerts)
        source.fail()
        assert session.status()[0].alerts == ()
    blur, outage = Results(result_folders(tmp_path)[0]).summary["events"]
    assert (blur["kind"], blur["start"], blur["end"]) == ("blur", 0, outage["start"])


def test_a_restart_or_a_set_clock_opens_new_files(tmp_path):
    for _ in range(2):
        with running(out=tmp_path, video=False, jsonl=tmp_path / "states.jsonl") as (_, source):
            source.send(2)
            wait_for(
                lambda: (
                    source.session.status()[0].state and source.session.status()[0].state.frame == 1
                )
            )
            source.zero_utc_s += 3600
            source.send(1)
    assert sorted(Results(f).summary["frames"] for f in result_folders(tmp_path)) == [1, 1, 2, 2]
    assert len(list(tmp_path.glob("events-*.jsonl"))) == 2
    lines = [json.loads(line) for line in (tmp_path / "states.jsonl").read_text().splitlines()]
    assert len(lines) == 12
    assert list(lines[0]) == ["feed", "frame", "time", "utc", "delay_s", "latency_ms", "hands"]
    assert list(lines[0]["hands"][1]) == ["hand", "tool", "confidence", "box", "source"]


def test_lines_are_not_added_to_another_kind_of_file(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(OutputError, match="holds something else"), running(jsonl=notes):
        pass
    assert notes.read_text() == "mine"


def test_only_this_cameras_own_old_video_is_deleted(tmp_path, caplog):
    def folder(address, run):
        return FeedFolder(tmp_path, list_feeds([address])[0], run)

    mine, neighbour = folder("rtsp://recorder/1", "0123abcd"), folder("rtsp://recorder/2", "2" * 8)
    assert mine.path == neighbour.path
    ours = [mine.new_video(RECORDINGS, 1e9 + n) for n in range(4)]
    ours[0] = tmp_path / "cases" / f"recorder-{stamp(1e9, '0123abcd')}" / "footage.mp4"
    others = [ours[1].with_name("lecture.mp4"), ours[1].with_stem(f"{ours[1].stem} keep")]
    others += [neighbour.new_video(RECORDINGS, 1e9), ours[0].with_name("edits.jsonl")]
    others.append(ours[1].with_stem(f"recorder-{stamp(1e9, '3' * 8)}"))
    for hours, path in enumerate(reversed(others + ours)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(1000))
        os.utime(path, (written := time.time() - 3600 * hours, written))
    later = folder("rtsp://nurse:new@recorder/1", "4" * 8)

    def left_by(hours, gigabytes):
        retention = Retention([later], Outputs(tmp_path, keep_hours=hours, keep_gb=gigabytes))
        retention.in_use.add(ours[3])
        retention.enforce()
        assert all(path.exists() for path in others)
        return sum(path.exists() for path in ours)

    assert [
        left_by(None, None),
        left_by(2.5, None),
        left_by(None, 2.5e-6),
        left_by(None, 1e-9),
    ] == [4, 3, 2, 1]
    assert "holds 1 recordings of an unknown camera" in caplog.text


def test_a_blocked_sink_holds_up_nothing_and_says_what_it_dropped():
    class Blocked(sink.Sink):
        name, subscription, patience_s = "blocked", Subscription(capacity=3, events=False), 0.1

        def write(self, updates, events):
            if updates:
                release.wait()

    release = threading.Event()
    with running() as (session, source):
        session.add_sink(Blocked())
        source.send(10)
    assert session.failures == ["blocked dropped 10 results"]
    release.set()


def test_results_resume_in_new_files_once_the_disk_has_room(tmp_path, monkeypatch, caplog):
    def fail(recorder):
        with (recorder.folder / "hands.csv").open("a") as table:
            table.write("99,9.9000,left,,0.000,,,,,absent,2027-01-15T08:00:09.900Z\n99,9.9000,ri")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(sink, "RETRY_S", 0)
    with running(out=tmp_path, video=False) as (session, source):
        source.send(1)
        wait_for(lambda: result_folders(tmp_path))
        with monkeypatch.context() as full:
            full.setattr(Recorder, "checkpoint", fail)
            source.send(1)
            wait_for(lambda: any(status.problem for status in session.sink_status()))
        source.send(3)
    cut, whole = map(Results, result_folders(tmp_path))
    assert (cut.summary["complete"], whole.summary["complete"]) == (False, True)
    assert rows(cut.folder / "hands.csv")[-1]["frame"] == "0"
    assert caplog.text.count("No space left on device") == 1


def test_metrics_and_health():
    with running(metrics=str(port := free_port())) as (_, source):
        source.send(4)
        assert fetch(port, "/healthz")[0] == 200
        source.fail()
        status, body = fetch(port, "/healthz")
        assert (status, json.loads(body)["problems"]) == (503, ["room is down"])
        families = text_string_to_metric_families(fetch(port, "/metrics")[1])
        values = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
        assert values["toolsight_feed_frames_total", "room"] == 4
        assert values["toolsight_feed_outages_total", "room"] == 1
        assert values["toolsight_feed_condition", "down", "room"] == 1
        assert fetch(port, "/")[0] == 404
        with pytest.raises(OutputError, match="in use"), running(metrics=str(port)):
            pass


def test_a_table_that_another_program_holds_open_loses_nothing(tmp_path, monkeypatch):
    def locked_on_windows(path, target):
        if Path(target).name == "segments.csv" and held:
            refused.append(target)
            raise PermissionError(errno.EACCES, "Access is denied")
        return rename(path, target)

    held, refused, rename = [True], [], Path.replace
    monkeypatch.setattr(Path, "replace", locked_on_windows)
    with running(out=tmp_path, video=False) as (session, source):
        source.send(10)
        wait_for(lambda: refused)
        source.send(10)
        held.clear()
    (folder,) = result_folders(tmp_path)
    assert (len(rows(folder / "hands.csv")), session.failures) == (40, [])
    assert rows(folder / "segments.csv")[-1]["end"] == "2.0"


def test_a_camera_that_gives_one_frame_a_connection_is_mostly_unseen(tmp_path):
    with running(out=tmp_path, video=False) as (_, source):
        for _ in range(8):
            source.send(1)
            source.fail(for_s=1.2)
    results = Results(result_folders(tmp_path)[0])
    assert [event.kind for event in results.manifest.events] == ["outage"] * 8
    assert results.figures.hands["right"].seen_share < 0.15
    assert results.figures.procedure.active_duration < 1


def test_recordings_are_clean_and_the_annotated_video_is_another(tmp_path):
    with running(out=tmp_path, annotate=True) as (_, source):
        source.send(6, bench)
    clean, drawn = (
        decoded(next(tmp_path.glob(f"room/{kind}/*.mp4")))[-1][1]
        for kind in ("recordings", "annotated")
    )
    assert cv2.absdiff(clean, bench()).max() < 40 < cv2.absdiff(drawn, bench()).max()


def test_hands_only_reaches_subscribers_and_recordings(tmp_path):
    def sharpness(picture):
        return [
            cv2.absdiff(picture[at], bench()[at]).mean()
            for at in (np.s_[25:65, 15:55], np.s_[:, 96:])
        ]

    with running(ScriptedSource(view=View(hands_only=True)), out=tmp_path) as (session, source):
        reader = session.subscribe(Subscription(pixels=True))
        source.send(10, bench)
    recorded = decoded(next(tmp_path.glob("room/recordings/*.mp4")))[-1][1]
    for picture in recorded, list(reader)[-1].frame.to_rgb():
        at_the_hand, elsewhere = sharpness(picture)
        assert at_the_hand < 6 < 20 < elsewhere


def test_a_masked_camera_that_moved_shows_nothing_until_someone_confirms(tmp_path):
    def knocked():
        return alive(np.roll(bench(), 24, axis=1))

    def camera(zero_utc_s):
        return ScriptedSource(view=View(masks=[(0, 0, 32, 24)]), zero_utc_s=zero_utc_s)

    port = free_port()
    with running(camera(1e9), out=tmp_path, metrics=str(port)) as (session, source):
        reader = session.subscribe(Subscription(pixels=True))
        source.send(60)
        source.send(50, knocked)
        assert json.loads(fetch(port, "/healthz")[1])["problems"] == [
            "room has the picture fault moved"
        ]
        assert 'toolsight_feed_withheld{feed="room"} 1' in fetch(port, "/metrics")[1]
    updates, events = reader.take()
    assert [bool(update.frame.to_rgb().any()) for update in updates] == [True] * 60 + [False] * 50
    assert [e.details["fault"] for e in events if e.kind == "picture_fault"] == ["moved"]
    with running(camera(2e9), out=tmp_path) as (session, source):
        source.send(5, knocked)
        assert session.status()[0].withheld
        session.confirm_view("room")
        source.send(5, knocked)
    videos = sorted(tmp_path.glob("room/recordings/*.mp4"))
    shown = [bool(picture.max() > 30) for video in videos for _, picture in decoded(video)]
    assert shown == [True] * 60 + [False] * 55 + [True] * 5


def test_another_view_or_model_begins_new_results(tmp_path):
    other = ScriptedDetector("scissors")
    with running(out=tmp_path, video=False) as (session, source):
        source.send(3)
        with pytest.raises(InputError, match="outside"):
            session.set_view("room", View(masks=[(500, 0, 600, 9)]))
        session.set_view("room", View(crop=(0, 0, 40, 96)))
        source.send(4)
        session.use_detector("room", other)
        wait_for(lambda: source.send(1) or other.seen)
    first, second, third = map(Results, result_folders(tmp_path))
    assert (first.manifest.frames, second.manifest.region) == (3, (0, 0, 40, 96))
    assert list(second.states())[-1].right.box[2] == 40
    assert list(third.states())[-1].right.tool == "scissors"


def test_any_span_of_a_feeds_results_opens_as_video_under_later_masks(tmp_path):
    with running(out=tmp_path, segment_minutes=1 / 60, annotate=True) as (_, source):
        source.send(30, numbered(30).__next__)
    results = Results(result_folders(tmp_path)[0])
    frames = recorded_footage(results, Span(0.8, 2.2)).frames()
    assert [number_in(frame.to_rgb()) for frame in frames] == list(range(8, 22))
    edit(results, AddMask((0, 0, 128, 96)))
    assert not recorded_footage(results, Span()).frame_at(1).to_rgb().any()
    ages = {path: path.stat().st_mtime for path in tmp_path.glob("room/*/*.mp4")}
    assert [note.split()[1] for note in cover_recordings(results)] == ["case"]
    assert [[p.max() < 9 for _, p in decoded(path)] for path in ages] == [[True] * 10] * 6
    assert all(path.stat().st_mtime == pytest.approx(at, abs=1e-3) for path, at in ages.items())
    min(tmp_path.glob("room/recordings/*")).unlink()
    assert recorded_footage(results, Span(0.8, 2.2)) is None
    shutil.rmtree(next(tmp_path.glob("room/.camera-*")))
    assert recorded_footage(results, Span(1.5, 2.2)) is None


def test_a_masked_camera_whose_position_cannot_be_learnt_says_so(monkeypatch):
    monkeypatch.setattr(feed_watch, "LEARNS_POSITION_S", 3)
    masked, random = View(masks=[(0, 0, 32, 24)]), np.random.default_rng(2)

    def carried():
        return alive(np.roll(bench(), random.integers(0, 96, 2), axis=(0, 1)))

    def unguarded(view, picture):
        with running(ScriptedSource(view=view)) as (session, source):
            source.send(40, picture)
        return session.feeds[0].watch.unguarded

    assert unguarded(masked, carried)
    assert not unguarded(masked, alive) and not unguarded(View(), carried)
