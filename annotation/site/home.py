"""The home folder: the database, the secret key, uploads, exports, taggers and releases."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def open_home() -> Path:
    home = Path(os.environ.get("GOLDSPAN_HOME") or platformdirs.user_data_dir("goldspan"))
    home = home.expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def secret_key(home: Path) -> str:
    """The installation's key, made on first use and readable by its owner alone."""
    path = home / "secret-key"
    if not path.exists():
        # Linking a finished file means that two first runs cannot see different keys.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
