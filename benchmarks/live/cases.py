"""Cuts a three-minute case, with its report and its clip, out of a feed that has run for 8 hours.

The feed repeats 8 s of real footage. It is made once, which takes longer than the timed part.
"""

import shutil
import tempfile
import time
from fractions import Fraction
from itertools import cycle, islice
from pathlib import Path

import av

from benchmarks.live.rig import numbered_clip, verdict
from toolsight.stream.analysis.recording import describe_run
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.live.case_cutting import cut_case
from toolsight.stream.live.feed_folder import FeedFolder
from toolsight.stream.live.messages import LiveCase
from toolsight.stream.live.settings import FeedSettings, LocalCamera
from toolsight.stream.results.folder import Results
from toolsight.stream.results.recorder import Recorder
from toolsight.stream.results.recordings import RECORDINGS
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.detection import Detection
from toolsight.stream.settings.smoothing import DEFAULT_LIVE_DELAY_S, Smoothing
from toolsight.stream.tracking.tracker import Tracker
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.writer import FRAGMENTED

FPS, DAY_S, SEGMENT_S, CASE_S, TARGET_S = 30, 8 * 3600, 600, 180, 2
ZERO_UTC_S, RUN = 1_800_000_000, "0123abcd"


def write_recordings(feed: FeedFolder) -> None:
    first = feed.new_video(RECORDINGS, ZERO_UTC_S)
    with av.open(numbered_clip()) as clip, av.open(first, "w", "mp4", dict(FRAGMENTED)) as out:
        stream = out.add_stream_from_template(clip.streams.video[0])
        packets = [(bytes(p), p.is_keyframe) for p in clip.demux(video=0) if p.size]
        for number, (data, is_keyframe) in enumerate(islice(cycle(packets), FPS * SEGMENT_S)):
            packet = av.Packet(data)
            packet.stream, packet.is_keyframe = stream, is_keyframe
            packet.time_base, packet.pts, packet.dts = Fraction(1, FPS), number, number
            out.mux(packet)
    for start_s in range(SEGMENT_S, DAY_S, SEGMENT_S):
        feed.new_video(RECORDINGS, ZERO_UTC_S + start_s).hardlink_to(first)


def write_results(feed: FeedFolder) -> None:
    video, detector = VideoFile(numbered_clip()), HandDetector(network="fast")
    looker, settings = detector.feed(Detection()), Analysis(Smoothing(delay_s=DEFAULT_LIVE_DELAY_S))
    records = [looker.observe(frame) for frame in video.frames()]
    states = Tracker(settings.smoothing, detector.tools, video.geometry.region).follow(records)
    frames = islice(cycle(zip(records, states, strict=True)), FPS * DAY_S)
    manifest = describe_run(feed.name, video.geometry, FPS, settings, detector)
    with Recorder(feed.new_results(ZERO_UTC_S), manifest) as recorder:
        recorder.update(run=RUN, start_utc_s=ZERO_UTC_S)
        for number, (record, state) in enumerate(frames):
            recorder.log(record._replace(frame=number, time_s=number / FPS))
            recorder.add([state._replace(frame=number, time_s=number / FPS)])
        recorder.checkpoint()


def main() -> None:
    out = numbered_clip().with_name("day")
    feed = FeedFolder(out, FeedSettings("room", LocalCamera("0")), RUN)
    if not any(out.glob("room/*/summary.json")):
        shutil.rmtree(out, ignore_errors=True)
        write_recordings(feed)
        write_results(feed)
    start_utc_s = ZERO_UTC_S + DAY_S - SEGMENT_S - CASE_S / 2 + 0.5
    case = LiveCase("case", start_utc_s, start_utc_s + CASE_S, runs=(RUN,))
    with tempfile.TemporaryDirectory() as library:
        began, cpu_s = time.monotonic(), time.process_time()
        cut_case(case, feed, folder := Path(library, case.id))
        took_s, cpu_s = time.monotonic() - began, time.process_time() - cpu_s
        results = Results(folder)
        assert results.source_path()
        print(
            f"{results.manifest.frames} frames out of {FPS * DAY_S}, across two recordings: "
            f"{took_s:.2f} s ({cpu_s:.2f} of CPU), target {TARGET_S} {verdict(took_s <= TARGET_S)}"
        )


if __name__ == "__main__":
    main()
