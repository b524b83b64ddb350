"""`toolsight live` with every sink, while its server and broker are killed and frozen in turn."""

import argparse
import itertools
import statistics
import subprocess
import time

import psutil

from benchmarks.live.rig import cameras, verdict
from tests.needs import command, free_port
from tests.stream.live.servers import Mosquitto, fetch, wait_for
from toolsight.stream.results.folder import Results

CALM_S, FAULT_S = 20, 8
MAX_GROWTH = {"MB": 10, "threads": 0, "descriptors": 0}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--fps", type=int, default=5, choices=[5, 10, 15, 30])
    arguments = parser.parse_args()
    with cameras(fps=arguments.fps) as rig, Mosquitto(rig.folder) as broker:
        out, port, server = rig.folder / "out", free_port(), rig.server
        sinks = ["--out", out, "--segment-minutes", 0.25, "--keep-gb", 0.01, "--health"]
        sinks += ["--jsonl", out / "states.jsonl", "--mqtt", broker.url(), "--metrics", port]
        process = psutil.Popen(command("live", *rig.urls, *sinks), stderr=subprocess.DEVNULL)
        faults = [f for s in (server, broker) for f in ((s.kill, s.start), (s.freeze, s.thaw))]
        samples, began = [], time.monotonic()
        try:
            for fail, mend in itertools.cycle(faults):
                time.sleep(CALM_S)
                wait_for(lambda: fetch(port, "/healthz")[0] == 200, 300, 1)
                time.sleep(2)
                megabytes = round(process.memory_info().rss / 1e6, 1)
                samples.append((megabytes, process.num_threads(), process.num_fds()))
                minutes = (time.monotonic() - began) / 60
                print(f"{minutes:.1f} min: {dict(zip(MAX_GROWTH, samples[-1], strict=True))}")
                if minutes >= arguments.minutes:
                    break
                fail()
                time.sleep(FAULT_S)
                mend()
        finally:
            process.terminate()
            process.wait()
        summary = Results(next(out.glob("*/2*"))).summary
    print(f"{len(samples) - 1} faults, {summary['frames']} frames, complete: {summary['complete']}")
    fifth = max(1, len(samples) // 5)
    for (name, most), values in zip(MAX_GROWTH.items(), zip(*samples, strict=True), strict=True):
        early, late = map(statistics.median_low, (values[fifth : 2 * fifth], values[-fifth:]))
        print(f"{name}: second fifth {early}, last fifth {late}; {verdict(late - early <= most)}")


if __name__ == "__main__":
    main()
