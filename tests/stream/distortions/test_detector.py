import numpy as np
import pytest
from PIL import Image

from tests.distortion_pictures import textured, write_dicom
from toolsight.stream.common.boxes import iou
from toolsight.stream.distortions.detector import DistortionDetector, distortions_in
from toolsight.stream.distortions.drawing import KIND_COLOURS, draw_distortions
from toolsight.stream.distortions.kinds import KINDS, Distortion
from toolsight.stream.errors import InputError, SettingsError
from toolsight.training.distortions.evaluation import evaluate_distortions
from toolsight.training.distortions.generator import distort_picture
from toolsight.training.distortions.settings import SPLITS, Recipe

PHOTO = textured(size=(480, 320))


@pytest.fixture(scope="module")
def detector():
    return DistortionDetector(device="cpu")


@pytest.mark.parametrize("kind", KINDS)
def test_the_bundled_model_finds_each_kind_in_the_pictures_own_pixels(detector, kind):
    sample = distort_picture(PHOTO, Recipe((kind,)), seed=1)
    for zoom in (1, 3):
        (found,) = detector.detect(sample.pixels.repeat(zoom, 0).repeat(zoom, 1))
        assert found.kind == kind
        assert iou(found.box, tuple(zoom * edge for edge in sample.regions[0].box)) > 0.7


def test_grey_16_bit_and_dicom_twins_give_the_same_finding(detector, tmp_path):
    grey = distort_picture(PHOTO[..., 0], Recipe(("blur",)), seed=1).pixels[..., 0]
    grey[0, :2] = 0, 255
    twelve_bit = np.round(grey * (4095 / 255)).astype(np.uint16)
    Image.fromarray(grey).save(tmp_path / "8.png")
    Image.fromarray(grey * np.uint16(257)).save(tmp_path / "16.png")
    Image.fromarray(twelve_bit).save(tmp_path / "12.tif")
    write_dicom(tmp_path / "plain.dcm", twelve_bit)
    write_dicom(tmp_path / "inverted.dcm", 4095 - twelve_bit, "MONOCHROME1")
    expected = detector.detect(np.dstack([grey] * 3))
    assert [found.kind for found in expected] == ["blur"]
    for twin in (*tmp_path.iterdir(), grey, grey[..., None], twelve_bit, grey / 255):
        assert detector.detect(twin) == expected


@pytest.mark.parametrize("shade", [0, 128, 255])
@pytest.mark.parametrize("shape", [(1, 1), (480, 640), (3, 2000)])
def test_a_blank_picture_has_no_distortion(detector, shape, shade):
    assert detector.detect(np.full(shape, shade, np.uint8)) == []


def test_wrong_calls_are_named(detector):
    with pytest.raises(InputError, match="not a grey or RGB picture"):
        detector.detect(PHOTO.transpose(2, 0, 1))
    with pytest.raises(SettingsError, match="threshold"):
        detector.detect(PHOTO, threshold=50)


def test_boxes_of_one_region_vote_and_other_regions_stay_apart():
    rows = [
        [0.0, 0, 0.5, 1.2, 0.9, 0, 0, 0],
        [0.1, 0, 0.5, 1.0, 0.9, 0, 0, 0],
        [0.6, 0, 1.0, 0.5, 0, 0.6, 0, 0],
        [0.6, 0.6, 1, 1.0, 0, 0, 0.4, 0],
        [1.1, 0, 1.5, 1.0, 0, 0, 0, 0.99],
    ]
    found = distortions_in(np.float32(rows), (200, 100), 0.5)
    assert [one.to_json() for one in found] == [
        {"kind": "blob", "confidence": 0.9, "box": [10, 0, 100, 100]},
        {"kind": "blur", "confidence": 0.6, "box": [120, 0, 200, 50]},
    ]


def test_drawing_marks_a_copy():
    marked = draw_distortions(PHOTO, [Distortion("blur", 0.9, (50, 60, 200, 220))])
    assert tuple(marked[140, 50]) == KIND_COLOURS["blur"] != tuple(PHOTO[140, 50])


@pytest.mark.parametrize(("folder", "splits"), [("photos/voc", SPLITS), ("xrays", ["test"])])
def test_accuracy_on_unseen_real_pictures(detector, shared_data, folder, splits):
    scores = evaluate_distortions(detector, [shared_data / folder], splits, count=220)
    assert scores.precision.map50 >= 0.975
    assert scores.false_alarms < 0.02 * scores.clean_pictures
