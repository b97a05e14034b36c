"""The real program, on an empty home."""

import pytest

from tests.corpora import corpus


def test_score_gives_the_figures_of_conlleval_and_makes_no_home(installation):
    output = corpus("conlleval/output.txt")
    scores = installation.json("score", output)["entities"]
    assert [scores[name] for name in ("precision", "recall", "f1")] == pytest.approx(
        [0.6883, 0.8083, 0.7435], abs=5e-5
    )
    assert b"68.83   80.83  74.35" in installation.run("score", output).stdout
    assert not installation.home.exists()


def test_exit_statuses_tell_failure_from_wrong_usage(installation):
    assert "no project" in installation.json("export", "none", "-o", "x.conll", status=1)["error"]
    assert "PROJECT" in installation.json("export", status=2)["error"]
    installation.run("user", "add", "a", "--role", "admin", status=2)


def test_a_user_can_be_given_a_role_first_and_the_secret_key_is_its_owners_alone(installation):
    assert installation.json("user", "add", "a", "--project", "new")["role"] == "annotator"
    assert (installation.home / "secret-key").stat().st_mode & 0o777 == 0o600
