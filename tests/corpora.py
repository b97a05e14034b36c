"""The public corpora that some tests read. They are not part of the project."""

import os
from pathlib import Path

import pytest


def corpus(name):
    """The path of a file or folder among the corpora; skips the test where there are none."""
    folder = os.environ.get("GOLDSPAN_CORPORA")
    if not folder:
        pytest.skip("set GOLDSPAN_CORPORA to the folder of public corpora to run this test")
    return Path(folder, name).resolve()
