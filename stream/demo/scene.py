"""One seeded scene: any moment of it as a picture, with the truth about both hands."""

import math
from bisect import bisect_right
from functools import cache
from typing import Final, NamedTuple

import cv2
import numpy as np

from toolsight.stream.common.arrays import Array, Floats, Pixels
from toolsight.stream.common.boxes import Box
from toolsight.stream.demo import shapes
from toolsight.stream.demo.canvas import Placement, paste
from toolsight.stream.demo.room import HEIGHT, WIDTH, fixed_point, furnish
from toolsight.stream.demo.script import (
    LAMP_SWING_S,
    STITCHES_PER_WOUND,
    Pose,
    stitch_mm,
    write_script,
)
from toolsight.stream.demo.solids import Sprite
from toolsight.stream.hands.states import Side

CAPTION: Final = "SYNTHETIC SCENE"
EXPOSURE_S: Final = 1 / 80
LEFT_HANDED_SHARE: Final = 0.25
LAMP_SCALE: Final = 1.9
THREAD: Final = (34, 28, 74)


class TrueHand(NamedTuple):
    side: Side
    tool: str
    box: Box
    """Around the hand and its tool, hidden parts included."""
    hidden: float
    """The share of the box that lies behind the lamp."""


class Scene:
    def __init__(self, seed: int, duration_s: float, for_training: bool = False) -> None:
        """Scenes for training come from a stream of their own: no clip's seed leads to one."""
        random = np.random.default_rng([int(for_training), seed])
        self.left_handed = random.random() < LEFT_HANDED_SHARE
        self._room = room = furnish(random)
        self._script = write_script(room, duration_s, random)
        self.changes_s = self._script.leading.changes_s + self._script.assisting.changes_s
        self._hand = cache(lambda tool, step: shapes.hand(tool, step).dyed(room.glove))
        self._upper_arm = shapes.sleeve(cuffed=False).dyed(room.gown)
        self._forearm = shapes.sleeve(cuffed=True).dyed(room.gown)

    def truth(self, time_s: float) -> tuple[TrueHand, TrueHand]:
        """The left hand, then the right."""
        assisting, leading = self._poses(time_s)
        left, right = (leading, assisting) if self.left_handed else (assisting, leading)
        lamp = self._lamp(time_s)
        return self._true_hand("left", left, lamp), self._true_hand("right", right, lamp)

    def picture(self, time_s: float) -> Pixels:
        picture = self._room.picture.copy()
        poses = self._poses(time_s)
        for tool, slot in self._room.slots.items():
            if all(pose.tool != tool for pose in poses):
                paste(picture, shapes.lying_tool(tool).undyed, slot, shadow_px=2)
        self._draw_suture(picture, time_s, poses[1])
        for pose, earlier in zip(poses, self._poses(time_s - EXPOSURE_S), strict=True):
            dx, dy = (pose.hand.pixels((100, 0)) - earlier.hand.pixels((100, 0))).tolist()
            paste(picture, self._sprite(pose), pose.hand, shadow_px=13, smear_px=(dx, dy))
            self._draw_arm(picture, pose.hand)
        if lamp := self._lamp(time_s):
            paste(picture, shapes.lamp().undyed, lamp, defocus_px=9)
        if self.left_handed:
            cv2.flip(picture, 1, dst=picture)
        picture[:26, :140] //= 3
        cv2.putText(picture, CAPTION, (9, 18), 0, 0.48, (255, 255, 255), 1, cv2.LINE_AA)
        return picture

    def _poses(self, time_s: float) -> tuple[Pose, Pose]:
        return self._script.assisting.at(time_s), self._script.leading.at(time_s)

    def _sprite(self, pose: Pose) -> Sprite:
        return self._hand(pose.tool, round(pose.opening * shapes.OPENING_STEPS))

    def _true_hand(self, side: Side, pose: Pose, lamp: Placement | None) -> TrueHand:
        outline = pose.hand.pixels(self._sprite(pose).outline_mm).clip(0, (WIDTH, HEIGHT))
        (x1, y1), (x2, y2) = outline.min(0).tolist(), outline.max(0).tolist()
        hidden = 0.0
        if lamp:
            x, y = (np.linspace((x1, y1), (x2, y2), 16) - lamp.origin).T
            hidden = float(np.mean(np.hypot(x, y[:, None]) < shapes.LAMP_RADIUS_MM * LAMP_SCALE))
        box = (WIDTH - x2, y1, WIDTH - x1, y2) if self.left_handed else (x1, y1, x2, y2)
        return TrueHand(side, pose.tool, box, hidden)

    def _lamp(self, time_s: float) -> Placement | None:
        """It dips in from above, over one hand and next time over the other."""
        swings_s = self._script.lamp_swings_s
        count = bisect_right(swings_s, time_s)
        if not count or (part := (time_s - swings_s[count - 1]) / LAMP_SWING_S) >= 1:
            return None
        hand = self._poses(swings_s[count - 1] + LAMP_SWING_S / 2)[count % 2].hand
        x, y = hand.pixels((120, -20))
        dip = math.sin(math.pi * part)
        across = (part - 0.5) * (-260 if hand.mirrored else 260) * (1 - dip)
        return Placement(np.array([x + across, (y + 110) * dip - 110]), 0, LAMP_SCALE)

    def _draw_arm(self, picture: Pixels, hand: Placement) -> None:
        room = self._room
        outward = room.scale * (1 if hand.mirrored else -1)
        shoulder = np.array([room.body_x + 175 * outward, room.table_y - 430 * room.scale])
        relaxed = np.array([room.body_x + 250 * outward, room.table_y - 170 * room.scale])
        elbow = 0.45 * relaxed + 0.55 * hand.pixels((-shapes.SLEEVE_MM, 0))
        limbs = (self._upper_arm, shoulder, elbow), (self._forearm, elbow, hand.origin)
        for sprite, start, end in limbs:
            dx, dy = end - start
            stretch = math.hypot(dx, dy) / (shapes.SLEEVE_MM * room.scale)
            limb = Placement(end, math.atan2(dy, dx), room.scale, hand.mirrored, stretch)
            paste(picture, sprite, limb)

    def _draw_suture(self, picture: Pixels, time_s: float, leading: Pose) -> None:
        pad, count = self._room.pad, bisect_right(self._script.stitches_s, time_s)
        lines: list[Floats] = [
            pad.pixels(np.array([(-2, -12), (1, 0), (2, 12)]) + np.array([stitch_mm(index), 0]))
            for index in range(min(count, STITCHES_PER_WOUND))
        ]
        if count and leading.tool == shapes.NEEDLE_DRIVER:
            start = pad.pixels((stitch_mm(count - 1), 12))
            end = leading.hand.pixels(shapes.TIP_MM[leading.tool])
            length = math.dist(start, end)
            slack = min(0.3 * length, max(60 - 0.4 * length, 4))
            part: Array = np.linspace(0, 1, 16)[:, None]
            sag = 4 * part * (1 - part) * (-0.6 * slack, slack)
            lines.append(start + (end - start) * part + sag)
        cv2.polylines(picture, list(map(fixed_point, lines)), False, THREAD, 1, cv2.LINE_AA, 4)
