"""Files laid out as real devices and programs write them. See cases/README.md."""

import json
from pathlib import Path

import numpy as np
import pytest

from shepherdabm import InputError, read_tracks

FOLDER = Path(__file__).parent / "cases"
CASES = json.loads((FOLDER / "expected.json").read_text())
AMBIGUOUS = {"degrees-as-xy": {"coordinates": "degrees"}, "mesa-batch-run": {"run": 1}}


def read(name, **options):
    case = CASES[name]
    return read_tracks(
        [FOLDER / name / file for file in case["files"]], **case["options"] | options
    )


@pytest.mark.parametrize("name", [name for name in CASES if not CASES[name]["must_refuse"]])
def test_a_case_is_read(name):
    tracks, case = read(name, **AMBIGUOUS.get(name, {})), CASES[name]
    points = tracks.points()[0]
    spreads = np.nanmean(abs(points - np.nanmean(points, axis=1, keepdims=True)), axis=1)
    assert tracks.n_sheep == case["animals"]
    assert tracks.n_frames == pytest.approx(case["frames"], abs=1)
    found = tracks.dt, np.median(spreads), np.nanmedian(abs(np.diff(points, axis=0))) / tracks.dt
    assert found == pytest.approx((case["dt"], case["spread"], case["speed"]), rel=0.01, abs=1e-9)


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_an_ambiguous_case_is_refused_until_an_option_settles_it(name):
    with pytest.raises(InputError, match=CASES[name]["may_refuse"]):
        read(name)
    assert read(name, **AMBIGUOUS[name]).n_sheep == 4
