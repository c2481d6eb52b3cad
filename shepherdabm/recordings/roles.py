"""Which animals are the flock, which are dogs, and which are left out."""

import re
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError, Range
from shepherdabm.core.reading import Reading
from shepherdabm.core.world import MAX_DOGS, MAX_SHEEP
from shepherdabm.recordings.cells import tidy_ids
from shepherdabm.recordings.names import bare
from shepherdabm.recordings.wording import listed

_DOG = re.compile(r"dog[ _-]?\d*", re.IGNORECASE)


def find_animals(rows: pd.DataFrame) -> tuple[Array, list[Any], list[str]]:
    """Each row's animal, or -1 if it has no id, and each animal's id and role."""
    animal, ids = tidy_ids(rows["id"])
    roles = ["dog" if _DOG.fullmatch(str(name)) else "sheep" for name in ids]
    if "role" not in rows:
        return animal, ids, roles
    codes, raw = pd.factorize(rows["role"])
    Range(0, 1000).check("the number of roles (see --role-column)", len(raw))
    words = np.array([*(bare(role).replace("sheepdog", "dog") for role in raw), ""])
    stated = np.zeros((len(ids) + 1, len(words)), bool)
    stated[animal, codes] = True
    blank = "no role" if "sheep" in words else "sheep"  # some files mark only the dog
    for at, name in enumerate(ids.copy()):
        own = set(words[stated[at]].tolist()) - {""}
        roles[at] = "sheep" if "sheep" in own else min(own, default=blank)
        if {"sheep", "dog"} <= own:  # each kind of animal is numbered from one
            animal[(animal == at) & (words[codes] == "dog")] = len(ids)
            ids, roles = [*ids, f"dog {name}"], [*roles, "dog"]
    return animal, ids, roles


def choose_animals(
    names: list[str], roles: list[str], seen: Array, reading: Reading, notes: list[str]
) -> tuple[list[int], int]:
    """The places of the sheep and then of the dogs, and how many are dogs."""

    def place(option: str, name: Any) -> int:
        if str(name) not in names:
            raise InputError(f"{option} must be one of {listed(names, 30)}, not {name!r}")
        return names.index(str(name))

    if reading.dog:
        roles = ["another dog" if role == "dog" else role for role in roles]
    for name in reading.dog:
        roles[place("dog", name)] = "dog"
    for name in reading.exclude:
        roles[place("exclude", name)] = "excluded"
    roles = [
        role if has_positions else "no positions"
        for role, has_positions in zip(roles, seen, strict=True)
    ]

    sheep, dogs = (
        [at for at, role in enumerate(roles) if role == wanted] for wanted in ("sheep", "dog")
    )
    others = [
        f"{name[:40]} ({role[:40]})"
        for name, role in zip(names, roles, strict=True)
        if role not in ("sheep", "dog")
    ]
    left_out = listed(others, 10)
    dogs.sort(key=lambda at: reading.dog.index(names[at]) if reading.dog else at)
    Range(0, MAX_DOGS).check("the number of dogs", len(dogs))
    if not sheep:
        raise InputError(f"no animal is left to be a sheep: {left_out or 'there are only dogs'}")
    Range(1, MAX_SHEEP).check("the number of sheep", len(sheep))
    if others:
        notes.append(f"Left out {left_out}.")
    return sheep + dogs, len(dogs)
