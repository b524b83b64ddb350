"""A stand-in camera: sends a clip's packets in a loop, at their pace, and keeps reconnecting.

    python -m tests.stream.live.publisher CLIP URL...

With $SENT_LOG, it notes each frame's number and the monotonic time at which it left, and
with several URLs the place of its URL.
"""

import itertools
import os
import socket
import sys
import time
from contextlib import suppress
from fractions import Fraction

import av
import psutil

RETRY_S = 0.1


class Link:
    def __init__(self, url, template):
        self.url, self.template = url, template
        self.output, self.retry_at = None, 0.0

    def send(self, data, is_keyframe, number):
        try:
            if self.output is None:
                if time.monotonic() < self.retry_at:
                    return
                self.connect(number)
            packet = av.Packet(data)
            packet.stream, packet.is_keyframe = self.stream, is_keyframe
            packet.time_base = 1 / Fraction(self.template.average_rate)
            packet.pts = packet.dts = number - self.first
            self.output.mux(packet)
        except (av.FFmpegError, OSError):
            output, self.output, self.retry_at = self.output, None, time.monotonic() + RETRY_S
            with suppress(av.FFmpegError, OSError, AttributeError):
                output.close()

    def connect(self, number):
        is_rtsp = self.url.startswith("rtsp")
        options = (
            {"rtsp_transport": "tcp", "tls_verify": "0"} if is_rtsp else {"flush_packets": "1"}
        )
        self.output = av.open(self.url, "w", "rtsp" if is_rtsp else "mpegts", options=options)
        self.stream, self.first = self.output.add_stream_from_template(self.template), number
        self.output.start_encoding()
        # FFmpeg leaves Nagle's algorithm on, which holds back some frames for 40 ms.
        for connection in psutil.Process().net_connections("tcp"):
            with socket.fromfd(connection.fd, connection.family, connection.type) as same:
                same.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def publish(clip, urls, log):
    with av.open(clip) as source:
        video = source.streams.video[0]
        packets = [(bytes(p), p.is_keyframe) for p in source.demux(video) if p.size]
        links, step_s = [Link(url, video) for url in urls], float(1 / video.average_rate)
        due = time.monotonic()
        for number in itertools.count():
            # Real cameras are not in step, neither in their frames nor in their keyframes.
            for place, link in enumerate(links):
                due = max(due + step_s / len(links), time.monotonic() - 1)
                time.sleep(max(0, due - time.monotonic()))
                shown = (number + 7 * place) % len(packets)
                if log:
                    print(shown, time.monotonic(), *[place] * (len(links) > 1), file=log)
                link.send(*packets[shown], number)


if __name__ == "__main__":
    with open(os.environ.get("SENT_LOG", os.devnull), "w", buffering=1) as sent:  # noqa: PTH123
        publish(sys.argv[1], sys.argv[2:], "SENT_LOG" in os.environ and sent)
