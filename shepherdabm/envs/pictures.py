"""One frame as pixels. Pillow is quick enough to film every step, and matplotlib is not."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from shepherdabm.core.arrays import Array, to_complex, to_xy
from shepherdabm.core.geometry import bounds
from shepherdabm.core.layout import Layout
from shepherdabm.dynamics import State

SIZE, DOT = 512, 3  # pixels: the picture's side, and an animal's radius
MARGIN = 5  # metres
GRASS, WALL, OBSTACLE, GOAL, RIM = "#f3f7ec", "#8a7355", "#c9bca6", "#d4ecdd", "#00775a"
FREE, PENNED, DOG = "#0072b2", "#999999", "#000000"


def picture(state: State, layout: Layout) -> Array:
    """(SIZE, SIZE, 3) bytes showing one flock, north up. Types are not shown."""
    goal, radius = complex(*layout.goal), layout.pen_radius or layout.goal_radius or 0
    left, bottom, right, top = bounds(_in_view(state, layout, goal, radius), MARGIN)
    middle = complex(left + right, bottom + top) / 2
    scale = SIZE / max(right - left, top - bottom)

    def pixels(points: Any) -> list[float]:
        return (to_xy(np.conj(np.array(points) - middle)) * scale + SIZE / 2).ravel().tolist()

    def around(point: complex, half: float) -> list[float]:
        return pixels([point - half * (1 - 1j), point + half * (1 - 1j)])

    image = Image.new("RGB", (SIZE, SIZE), GRASS)
    pen = ImageDraw.Draw(image)
    pen.ellipse(around(goal, radius), GOAL, RIM)
    for corners in layout.obstacles:
        pen.polygon(pixels(to_complex(corners)), OBSTACLE, WALL)
    if layout.fence:
        pen.line(pixels(to_complex([*layout.fence, layout.fence[0]])), WALL, 2)
    for sheep, penned in zip(state.sheep, state.penned, strict=True):
        pen.ellipse(around(sheep, DOT / scale), PENNED if penned else FREE, GRASS)
    for dog in state.dogs:
        pen.rectangle(around(dog, DOT / scale), DOG)
    return np.array(image)


def _in_view(state: State, layout: Layout, goal: complex, radius: float) -> Array:
    """The fence or, without one, all that there is."""
    if layout.fence:
        return to_complex(layout.fence)
    shapes = map(to_complex, (layout.sheep_start, layout.dog_start, *layout.obstacles))
    return np.concatenate([*shapes, goal + radius * 1j ** np.arange(4), state.sheep, state.dogs])
