"""Pictures that our generator did not draw: python -m benchmarks.circles.foreign"""

from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw
from skimage import draw

from toolsight.stream.circles.detector import CircleDetector
from toolsight.stream.circles.geometry import Circle, circle_iou
from toolsight.stream.video.pictures import picture_files
from toolsight.training.circles.evaluation import evaluate_circles, score_circles

DATA = Path("../shared/data")
COUNT = 60


def scikit_outline(shape, row, col, radius, random):
    picture = np.zeros(shape)
    rows, cols, values = draw.circle_perimeter_aa(row, col, radius, shape)
    picture[rows, cols] = values
    return picture, Circle(row, col, radius)


def opencv_ring(shape, row, col, radius, random):
    stroke = int(random.integers(1, radius // 3 + 2))
    picture = cv2.circle(np.zeros(shape, np.uint8), (col, row), radius, 255, stroke, cv2.LINE_AA)
    return picture / 255, Circle(row, col, radius)


def blurred_opencv_ring(shape, row, col, radius, random):
    picture, circle = opencv_ring(shape, row, col, radius, random)
    picture = cv2.GaussianBlur(picture, (0, 0), random.uniform(0.04, 0.12) * radius)
    return picture / picture.max(), circle


def pillow_ring(shape, row, col, radius, random):
    """Pillow strokes inwards from the edge of the outermost pixels."""
    stroke = int(random.integers(1, radius // 3 + 2))
    image = Image.new("L", shape[::-1])
    ImageDraw.Draw(image).circle((col, row), radius, outline=255, width=stroke)
    return np.asarray(image) / 255, Circle(row, col, radius + 0.5 - stroke / 2)


def scikit_disc(shape, row, col, radius, random):
    circle = Circle(*np.add((row, col, radius), random.uniform(-0.5, 0.5, 3)).tolist())
    picture = np.zeros(shape)
    picture[draw.disk((circle.row, circle.col), circle.radius, shape=shape)] = 1
    return picture, circle


PAINTERS = (scikit_outline, opencv_ring, blurred_opencv_ring, pillow_ring, scikit_disc)


def foreign_samples(painter, count, noise_level, max_side=640):
    """Of any shape, light or dark, in 8 or 16 bits."""
    random = np.random.default_rng(0)
    for _ in range(count):
        shape = tuple(random.integers(64, max_side, 2).tolist())
        row, col = (int(random.integers(length)) for length in shape)
        radius = int(random.integers(10, min(shape) // 2))
        picture, circle = painter(shape, row, col, radius, random)
        picture = picture * random.choice((-1, 1)) + random.normal(0, noise_level, shape)
        depth = random.choice((np.uint8, np.uint16))
        stretched = cv2.normalize(picture, None, 0, np.iinfo(depth).max, cv2.NORM_MINMAX)
        yield stretched.round().astype(depth), circle


def video_frames(path, every):
    with av.open(path) as video:
        for index, frame in enumerate(video.decode(video=0)):
            if index % every == 0:
                yield frame.to_ndarray(format="rgb24")


def lit_border(frame):
    """The circle through the edge of the lit area, as a reference that uses no network."""
    lit = cv2.medianBlur(frame.max(axis=2), 5) > 4
    contours, _ = cv2.findContours(lit.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    cols, rows = max(contours, key=len)[:, 0].T.astype(float)
    free = (rows > 8) & (rows < lit.shape[0] - 9) & (cols > 8) & (cols < lit.shape[1] - 9)
    rows, cols = rows[free], cols[free]
    terms = np.stack([2 * rows, 2 * cols, np.ones_like(rows)], axis=1)
    row, col, rest = np.linalg.lstsq(terms, rows**2 + cols**2)[0].tolist()
    return Circle(row, col, (rest + row**2 + col**2) ** 0.5)


def main():
    detector = CircleDetector(device="cpu")
    for painter in PAINTERS:
        for level in (0, 0.3):
            scores = evaluate_circles(detector.detect, foreign_samples(painter, COUNT, level))
            print(f"{painter.__name__}, noise {level}: {scores}", flush=True)
    if DATA.is_dir():
        frames = video_frames(DATA / "videos/laparoscopy.mp4", every=5)
        pairs = [(detector.detect(frame), lit_border(frame)) for frame in frames]
        worst = min(circle_iou(*pair) for pair in pairs)
        print(f"laparoscope's border: {score_circles(pairs)}, worst {worst:.3f}")
        photos = picture_files(DATA / "photos/voc")
        found = sum(detector.detect(photo) is not None for photo in photos)
        print(f"everyday photos: a circle in {found} of {len(photos)}")


if __name__ == "__main__":
    main()
