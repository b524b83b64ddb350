"""Many 640x480 RTSP feeds at 30 frames a second. Their server and publisher share the cores."""

import argparse

import numpy as np

from benchmarks.live.rig import cameras, causal_results, verdict
from toolsight.stream.live.factory import live_session
from toolsight.stream.live.settings import Outputs
from toolsight.stream.settings.detection import Detection, NetworkChoice
from toolsight.ui.cli.live import favour_latency

WHOLE_UP_TO_FEEDS, MAX_DROPPED, MAX_LAG_MS = 28, 0.01, 300
"""Twice the 14 feeds that fit when the detector looked at every frame."""
GENERAL_LOOKS = 5


def measure(count: int, seconds: float, out: bool, video: bool, network: NetworkChoice) -> None:
    with cameras(count) as rig:
        outputs = Outputs(rig.folder if out else None, video, jsonl=rig.folder / "states.jsonl")
        session = live_session(rig.urls, outputs=outputs, detection=Detection(network))
        favour_latency()
        results, load = causal_results(session, seconds)
        median, p99, worst = np.percentile(rig.lags_ms(results), [50, 99, 100])
    indices = [[r.index for r in results if r.feed == feed] for feed in range(count)]
    shares = [1 - len(own) / (own[-1] - own[0] + 1) for own in indices]
    dropped = float(np.mean(shares))
    met = p99 < MAX_LAG_MS and (dropped < MAX_DROPPED or count > WHOLE_UP_TO_FEEDS)
    looks = [sum(r.looked for r in results if r.feed == feed) / seconds for feed in range(count)]
    target = f"{MAX_DROPPED:.0%} dropped and p99 {MAX_LAG_MS} ms"
    if network == "general":
        met, target = met and round(min(looks), 1) >= GENERAL_LOOKS, f"{target}, 5 looks/s"
    print(
        f"{count} feeds, {network}: {min(looks):.1f} to {max(looks):.1f} looks/s each, "
        f"{len(results) / seconds:.0f} frames/s, {dropped:.2%} dropped "
        f"({min(shares):.1%} to {max(shares):.1%} by feed); from the publisher {median:.0f} ms, "
        f"p99 {p99:.0f}, worst {worst:.0f}; {load:.2f} cores; "
        f"sinks dropped {sum(sink.dropped for sink in session.sink_status())}; "
        f"target {target} {verdict(met)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="*", default=[WHOLE_UP_TO_FEEDS])
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--out", action="store_true", help="write result files too")
    parser.add_argument("--video", action="store_true", help="and recordings")
    arguments = parser.parse_args()
    files = arguments.out or arguments.video, arguments.video
    for count in arguments.counts:
        measure(count, arguments.seconds, *files, "auto")
    measure(1, arguments.seconds, *files, "general")


if __name__ == "__main__":
    main()
