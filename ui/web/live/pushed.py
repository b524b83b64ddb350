"""A source whose pictures are made in this process, rather than read from a camera."""

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.live.sources.source import LiveSource
from toolsight.stream.video.frame import Frame


class PictureSource(LiveSource):
    def _frame(self, pixels: Pixels) -> Frame | None:
        """The next one, timed now. None, and an outage, if the masks cannot be placed on it."""
        whole, earlier = Frame.from_rgb(pixels), self.geometry
        try:
            geometry = self._place_view(whole.geometry)
        except (InputError, SettingsError) as error:
            self._interrupt(str(error))
            return None
        if earlier and earlier.picture_wh != geometry.picture_wh:
            self._interrupt("the picture's size has changed")
        self._index, self._time_s = self._index + 1, max(self.now_s(), self._time_s + 0.001)
        return Frame(self._index, self._time_s, whole.image, geometry, self._connection)
