import pandas as pd
from numpy.testing import assert_allclose
from test_survey import IDS, walk, write, write_collars

from shepherdabm import fit_rule


def test_drives_are_fitted_together_and_a_bad_one_is_named(tmp_path, command):
    drives = [walk(seed, n_frames=200) for seed in range(3)]
    for at, tracks in enumerate(drives):
        write(tmp_path / f"drives/{at}.csv", tracks)
    (tmp_path / "drives/empty.csv").touch()

    out = tmp_path / "out"
    status, printed, errors = command("fit", tmp_path / "drives", "--horizon", 0.5, "--out", out)
    assert (status, errors) == (1, "shepherdabm: left out 1 recording\n")
    assert "Read 3 recordings." in printed
    assert "Left out empty: cannot read empty.csv: it is empty" in printed
    saved = pd.read_csv(out / "traits.csv")
    assert_allclose(saved["inertia"], fit_rule(drives, horizon=0.5).traits["inertia"], rtol=1e-5)
    assert saved["inertia"].notna().all()
    assert "it is empty" in (out / "report.html").read_text("utf-8")


def test_collar_files_are_one_recording(tmp_path, command):
    write_collars(tmp_path / "collars", walk(0, n_frames=200))
    files = sorted((tmp_path / "collars").iterdir())
    status, printed, errors = command("fit", *files, "--exclude", "f", "--out", tmp_path / "out")
    assert (status, errors) == (0, "")
    assert "Read 1 recording." in printed
    assert list(pd.read_csv(tmp_path / "out/traits.csv")["animal"]) == IDS[:5]
