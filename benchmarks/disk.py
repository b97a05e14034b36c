"""A small ext4 disk in a file, which can be filled and can lose its power. It needs root."""

import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.installation import wait_for

SIZE = "1G"


class Disk:
    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="goldspan-disk-")
        folder = Path(self._folder.name)
        folder.chmod(0o755)  # for PostgreSQL's own user
        self.path, self._image = folder / "disk", folder / "image"
        self.path.mkdir()
        subprocess.check_output(["mkfs.ext4", "-q", "-m", "0", self._image, SIZE])
        self._mount()
        return self

    def __exit__(self, *error):
        self._unmount()
        self._folder.cleanup()

    def lose_power(self):
        """Go back to what had reached the image, without all that the kernel still held."""
        reached = self._image.with_name("reached")
        subprocess.run(["cp", "--sparse=always", self._image, reached], check=True)
        self._unmount()
        reached.replace(self._image)
        self._mount()

    @contextmanager
    def filled(self):
        with tempfile.TemporaryFile(dir=self.path, buffering=0) as ballast:
            with suppress(OSError):
                while True:
                    ballast.write(bytes(2**16))
            yield

    def _mount(self):
        # It commits only when it is told to, so the image does not change as it is copied.
        subprocess.run(["mount", "-o", "loop,commit=600", self._image, self.path], check=True)

    def _unmount(self):
        """Killed processes take a moment to let go."""
        wait_for(lambda: subprocess.run(["umount", self.path], capture_output=True).returncode == 0)
