"""Makes the README's animation from the demo's annotated video.

python -m benchmarks.demo_picture
"""

import tempfile
from itertools import islice
from pathlib import Path

from PIL import Image

from toolsight.stream.demo.run import run_demo
from toolsight.stream.results.names import VIDEO
from toolsight.stream.video.file import VideoFile

PICTURE = Path(__file__).parent.parent / "docs/images/demo.webp"
FIRST_FRAME = 60
"""Both hands hold a tool by then, for viewers that show only the first frame."""
EVERY = 3


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        video = VideoFile(run_demo(folder).results.folder / VIDEO)
        frames = islice(video.frames(), FIRST_FRAME, None, EVERY)
        first, *rest = (Image.fromarray(frame.to_rgb((560, 420))) for frame in frames)
    frame_ms = round(1000 * EVERY / video.fps)
    first.save(PICTURE, save_all=True, append_images=rest, duration=frame_ms, quality=62, method=4)
    print(f"{PICTURE}: {PICTURE.stat().st_size >> 10} KB")


if __name__ == "__main__":
    main()
