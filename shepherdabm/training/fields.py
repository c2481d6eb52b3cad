"""Random fields, from which the planner learns."""

from typing import Any

import numpy as np

from shepherdabm.core.checks import InputError
from shepherdabm.core.layout import Layout
from shepherdabm.core.layouts import as_layout, box


def random_layout(rng: np.random.Generator) -> Layout:
    """The paddock, open ground, or a field with a gate, a bend, ponds or a pen in its middle."""
    while True:
        try:
            return _attempt(rng)
        except InputError:  # a pond lay on the goal, say
            continue


def _attempt(rng: np.random.Generator) -> Layout:
    kind = rng.choice(
        ["paddock", "open", "gate", "bend", "ponds", "plain"], p=[0.3, 0.1, 0.17, 0.17, 0.13, 0.13]
    )
    if kind == "paddock":
        return as_layout("paddock")
    width, height = rng.uniform(220, 340), rng.uniform(160, 260)
    in_corner = kind != "plain" and rng.random() < 0.5
    goal = (
        (15, 15) if in_corner else (rng.uniform(0.1, 0.35) * width, rng.uniform(0.1, 0.6) * height)
    )
    starts: dict[str, Any] = {
        "goal": goal,
        "sheep_start": box(
            rng.uniform(0.55, 0.7) * width, 0.15 * height, 0.9 * width, 0.85 * height
        ),
        "dog_start": (width * rng.integers(2), height * rng.integers(2)),
    }
    if kind == "open":
        return Layout(**starts, goal_radius=10)

    wall, gap, gate = 0.48 * width, rng.uniform(6, 20), rng.uniform(0.2, 0.8) * height
    obstacles = {
        "gate": [box(wall, 0, wall + 1, gate - gap), box(wall, gate + gap, wall + 1, height)],
        "bend": [box(wall - rng.uniform(1, 30), 0, wall, rng.uniform(0.5, 0.8) * height)],
        "ponds": [_pond(rng, width, height) for _ in range(rng.integers(1, 5))],
    }
    fence = box(0, 0, width, height)
    return Layout(
        **starts, fence=fence, obstacles=obstacles.get(kind, ()), pen_radius=rng.uniform(10, 20)
    )


def _pond(rng: np.random.Generator, width: float, height: float) -> list[tuple[float, float]]:
    centre = complex(rng.uniform(0.2, 0.7) * width, rng.uniform(0.15, 0.85) * height)
    corners = centre + rng.uniform(10, 30, 6) * np.exp(
        2j * np.pi * (np.arange(6) + rng.random()) / 6
    )
    return [(corner.real, corner.imag) for corner in corners]
