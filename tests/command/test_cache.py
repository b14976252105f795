"""The cache folder and `loomfft tune`."""

import numpy as np
import pytest


@pytest.fixture
def home(loomfft, tmp_path, monkeypatch):
    monkeypatch.delenv("LOOMFFT_CACHE_DIR")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    np.save("in.npy", np.random.default_rng(1).standard_normal((4, 67)).astype(np.complex64))
    return tmp_path / "home"


def transform(loomfft, *options):
    loomfft("fft", "in.npy", "out.npy", "--device", "cpu", "--axes", 1, *options)
    np.testing.assert_allclose(np.load("out.npy"), np.fft.fft(np.load("in.npy")), atol=1e-4)


def plans_in(folder):
    return list(folder.rglob("*.plan"))


def test_the_users_cache_folder_is_the_default(loomfft, home, tmp_path, monkeypatch):
    transform(loomfft, "--no-cache")
    assert not home.exists()
    transform(loomfft)
    (plan,) = plans_in(home)
    assert plan.parent.name == "loomfft"
    written = plan.stat().st_ino
    transform(loomfft)
    assert plan.stat().st_ino == written

    for variable in ("XDG_CACHE_HOME", "LOOMFFT_CACHE_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
        transform(loomfft)
        assert len(plans_in(tmp_path / variable)) == 1
    transform(loomfft, "--cache-folder", "named")
    monkeypatch.setenv("LOOMFFT_CACHE_DIR", "")
    loomfft("fft", "in.npy", "out.npy", "--device", "cpu", "--inverse")
    assert len(plans_in(tmp_path)) == 4


@pytest.mark.parametrize("problem", [("67", "--batch", 4), ("100", "--filter", 9, "--kind", "real")])
def test_explain_shows_what_tune_chose(loomfft, home, problem):
    problem = (*problem, "--device", "cpu")
    assert "tuning file" not in loomfft("explain", *problem)
    report = loomfft("tune", *problem, "--candidates", 3)
    (file,) = home.rglob("tuning.txt")
    assert f"kept in: {file}" in report
    assert file.read_text().startswith("loomfft tuning 1\n")
    explained = loomfft("explain", *problem)
    assert explained.endswith("choices: from the tuning file\n")
    assert report.startswith(explained.removesuffix("choices: from the tuning file\n"))
    assert "tuning file" not in loomfft("explain", *problem, "--no-cache")
    assert loomfft("explain", *problem, "--no-cache", "--tuning-file", file) == explained
    transform(loomfft)


@pytest.mark.parametrize("form", [(), ("--in-place",), ("--overwrite-input",)])
def test_fft_follows_what_tune_chose(loomfft, home, form):
    loomfft("tune", 67, "--batch", 4, "--device", "cpu", "--candidates", 2, *form)
    for plan in plans_in(home):
        plan.unlink()
    transform(loomfft)
    (plan,) = plans_in(home)
    assert b'"is_tuned":true' in plan.read_bytes()


def test_tune_says_when_it_cannot_keep_the_winner(loomfft, home):
    tune = ("tune", 64, "--device", "cpu")
    assert "give --tuning-file" in loomfft.fails(*tune, "--no-cache")
    assert "cannot be written" in loomfft.fails(*tune, "--cache-folder", "in.npy/below")
    before = np.load("in.npy")
    assert "does not start with" in loomfft.fails(*tune, "--tuning-file", "in.npy")
    np.testing.assert_array_equal(np.load("in.npy"), before)
    assert "cannot be found" in loomfft.fails("explain", 64, "--device", "cpu", "--tuning-file", "absent.txt")
