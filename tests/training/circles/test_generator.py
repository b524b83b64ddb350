import numpy as np
import pytest
import torch
from skimage.draw import circle_perimeter_aa

from toolsight.stream.errors import SettingsError
from toolsight.training.circles.generator import generate_circles, thin_outline
from toolsight.training.circles.settings import CircleRecipe


def test_the_outline_is_the_one_that_public_results_use():
    """They draw with scikit-image, which differs only in a few pixels on the diagonals."""
    offsets = np.arange(101.0) - 50
    for radius in range(10, 50):
        theirs = np.zeros((101, 101))
        rows, cols, values = circle_perimeter_aa(50, 50, radius)
        theirs[rows, cols] = values
        ours = thin_outline(offsets[:, None], offsets, radius)
        assert np.count_nonzero(abs(ours - theirs) > 1e-6) <= 12
        assert np.square(ours).sum() == pytest.approx(np.square(theirs).sum(), rel=0.03)
    tensor = torch.from_numpy(offsets)
    np.testing.assert_allclose(thin_outline(tensor[:, None], tensor, radius), ours, atol=1e-9)


def test_samples_cover_the_published_ranges():
    pictures, circles = zip(*generate_circles(CircleRecipe(img_size=40), 600), strict=True)
    assert {circle.radius for circle in circles} == set(range(4, 20))
    assert (
        {circle.row for circle in circles} == {circle.col for circle in circles} == set(range(40))
    )
    assert {(p.dtype.name, p.min(), p.max()) for p in pictures} == {("uint8", 0, 255)}


@pytest.mark.parametrize(("noise", "deviation"), [("gaussian", 0.3), ("uniform", 0.3 / 12**0.5)])
def test_the_noise_has_its_stated_strength(noise, deviation):
    ((picture, circle),) = generate_circles(CircleRecipe(400, 0.3, noise, min_radius=150), 1)
    rows, cols = np.ogrid[:400, :400]
    ring = thin_outline(rows - circle.row, cols - circle.col, circle.radius)
    contrast, _ = np.polyfit(ring.ravel(), picture.ravel(), 1)
    assert picture[ring == 0].std() / contrast == pytest.approx(deviation, rel=0.06)


def test_blur_widens_the_outline():
    (sharp, _), (soft, _) = (
        next(generate_circles(CircleRecipe(100, 0, blur=b), 1)) for b in (0, 2)
    )
    assert (soft > 128).sum() > 3 * (sharp > 128).sum()


@pytest.mark.parametrize(
    "wrong",
    [{"img_size": 10**6}, {"noise_level": float("nan")}, {"noise": "pink"}, {"min_radius": 50}],
)
def test_a_wrong_recipe_is_refused(wrong):
    with pytest.raises(SettingsError):
        CircleRecipe(**wrong)
