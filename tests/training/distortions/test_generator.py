import math
from itertools import combinations, permutations

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.distortion_pictures import textured
from toolsight.stream.distortions.kinds import KINDS
from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.video.pictures import read_picture
from toolsight.training.distortions.generator import distort_picture, quadrilateral
from toolsight.training.distortions.settings import Recipe

PHOTO = textured()
GREY = PHOTO[..., 0]
FLAT = np.full((160, 200, 3), (200, 90, 40), np.uint8)


def made(kind, seed, picture=PHOTO, **recipe):
    """The distorted picture, and the mask of its one region."""
    sample = distort_picture(picture, Recipe((kind,), **recipe), seed)
    (region,) = sample.regions
    inside = cv2.fillConvexPoly(np.zeros(picture.shape[:2], np.uint8), np.array(region.corners), 1)
    return sample.pixels, inside > 0


@given(st.integers(32, 512), st.integers(32, 512), st.integers(0, 2**32), st.floats(0.4, 1))
def test_quadrilaterals_are_convex_spread_out_and_inside(width, height, seed, reach):
    corners = np.array(quadrilateral(width, height, np.random.default_rng(seed), reach))
    assert corners.shape == (4, 2)
    assert ((corners >= 0) & (corners < (width, height))).all()
    assert min(math.dist(*two) for two in combinations(corners, 2)) >= min(width, height) / 10
    back, on = np.roll(corners, 1, 0) - corners, np.roll(corners, -1, 0) - corners
    cosines = (back * on).sum(1) / np.linalg.norm(back, axis=1) / np.linalg.norm(on, axis=1)
    angles = np.degrees(np.arccos(cosines))
    assert angles.sum() == pytest.approx(360)
    assert angles.max() <= 160.001


@pytest.mark.parametrize("varied", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_only_the_region_changes(kind, varied):
    for seed in range(8):
        pixels, inside = made(kind, seed, varied=varied)
        assert np.array_equal(pixels[~inside], PHOTO[~inside])
        assert not np.array_equal(pixels[inside], PHOTO[inside])


def test_the_label_is_the_box_around_the_changed_pixels():
    sample = distort_picture(PHOTO, Recipe(("distortion",)), 3)
    x, y, width, height = cv2.boundingRect((sample.pixels != PHOTO).any(2).astype(np.uint8))
    assert sample.regions[0].box == (x, y, x + width, y + height)


def test_blobs_are_red_green_blue_or_grey():
    seen = set()
    for seed in range(24):
        pixels, _ = made("blob", seed)
        (colour,) = np.unique(pixels[(pixels != PHOTO).any(2)], axis=0)
        assert 100 <= colour.max() <= 254
        seen.add(tuple(colour // colour.max()))
    assert seen == {(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)}


def test_blur_is_that_of_the_whole_picture_with_a_35_pixel_kernel():
    for seed in range(5):
        pixels, inside = made("blur", seed)
        assert np.array_equal(pixels[inside], cv2.GaussianBlur(PHOTO, (35, 35), 0)[inside])


def test_channel_change_uses_every_order_but_the_original():
    seen = set()
    for seed in range(40):
        pixels, inside = made("channel_change", seed, visible_only=False)
        seen |= {o for o in permutations(range(3)) if (PHOTO[inside][:, o] == pixels[inside]).all()}
    assert seen == set(permutations(range(3))) - {(0, 1, 2)}


def test_distortion_is_one_offset_on_one_channel_or_on_all():
    middle, seen = np.full_like(PHOTO, 128), set()
    for seed in range(60):
        pixels, inside = made("distortion", seed, middle)
        (offset,) = np.unique(pixels[inside], axis=0).astype(int) - 128
        (size,) = set(offset) - {0}
        assert 50 <= abs(size) <= 99
        seen.add((np.count_nonzero(offset), np.sign(size)))
    assert seen == {(1, 1), (1, -1), (3, 1), (3, -1)}


def test_an_offset_saturates_rather_than_wraps():
    for seed in range(10):
        assert made("distortion", seed, np.full_like(PHOTO, 250))[0].min() >= 250 - 99


@pytest.mark.parametrize(("kind", "picture"), [("channel_change", GREY), ("blur", FLAT)])
def test_a_change_that_cannot_be_seen_is_not_labelled(kind, picture):
    assert distort_picture(picture, Recipe((kind,)), 0).regions == ()
    assert distort_picture(picture, Recipe((kind,), visible_only=False), 0).regions
    others = {distort_picture(picture, seed=seed).regions[0].kind for seed in range(30)}
    assert others == set(KINDS) - {kind}


def test_a_label_does_not_reach_far_over_a_flat_area():
    half_flat = np.hstack([PHOTO[:, :100], np.full((160, 100, 3), 128, np.uint8)])
    samples = [distort_picture(half_flat, Recipe(("blur",)), seed) for seed in range(20)]
    boxes = [region.box for sample in samples for region in sample.regions]
    assert len(boxes) > 10
    assert all(min(x2, 117) - x1 >= 0.7 * (x2 - x1) for x1, _, x2, _ in boxes)


def test_a_seed_repeats_a_sample_and_the_input_stays_as_it_was():
    first, again, other = (distort_picture(PHOTO, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first.pixels, again.pixels)
    assert first.regions == again.regions != other.regions
    assert np.array_equal(PHOTO, textured())


def test_clean_pictures_and_several_regions():
    samples = [distort_picture(PHOTO, Recipe(clean_share=0.3, regions=3), s) for s in range(60)]
    assert {len(sample.regions) for sample in samples} == {0, 1, 2, 3}
    for sample in samples:
        assert np.array_equal(sample.pixels, PHOTO) == (not sample.regions)
        for two in combinations(sample.regions, 2):
            assert cv2.intersectConvexConvex(*(np.float32(r.corners) for r in two))[0] <= 0


def test_a_large_picture_is_shrunk_and_a_tiny_one_refused():
    assert distort_picture(textured(size=(1024, 768)), seed=0).pixels.shape == (384, 512, 3)
    with pytest.raises(InputError, match="too small"):
        distort_picture(PHOTO[:8, :8])


@pytest.mark.parametrize(
    "recipe", [{"kinds": ()}, {"kinds": ("smear",)}, {"clean_share": 20}, {"regions": 0}]
)
def test_a_wrong_recipe_is_refused(recipe):
    with pytest.raises(SettingsError):
        Recipe(**recipe)


def test_one_channel_never_shifts_all_three():
    recipe, picture = Recipe(("distortion",), one_channel=True), np.full((64, 64, 3), 128, np.uint8)
    changed = [(distort_picture(picture, recipe, s).pixels != 128).any((0, 1)) for s in range(30)]
    assert {tuple(np.flatnonzero(channels)) for channels in changed} == {(0,), (1,), (2,)}


def test_a_kind_is_not_refused_while_some_part_can_show_it():
    picture = np.full((200, 300, 3), 128, np.uint8)
    picture[20:80, 30:120] = 200, 40, 40
    assert all(distort_picture(picture, Recipe(("channel_change",)), s).regions for s in range(20))


def test_a_nearly_grey_photo_takes_a_channel_change_at_every_try(shared_data):
    photo = read_picture(shared_data / "photos/voc/2007_000121.jpg")
    assert all(distort_picture(photo, Recipe(("channel_change",)), s).regions for s in range(10))
