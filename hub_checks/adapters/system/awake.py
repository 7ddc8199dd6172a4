"""Keeping the machine from idle sleep."""

import subprocess
import sys

MACOS = ("caffeinate", "-i")
LINUX = ("systemd-inhibit", "--what=idle:sleep", "--who=Agent Hub", "--why=A team of agents is at work")


class Hold:
    """Keeps the machine awake.

    It lasts as long as this process, however that ends: `cat` then sees the end of its input.
    """

    def __init__(self) -> None:
        self.words = MACOS if sys.platform == "darwin" else LINUX
        null = subprocess.DEVNULL
        try:
            self.child: subprocess.Popen[bytes] | None = subprocess.Popen(
                [*self.words, "cat"], stdin=subprocess.PIPE, stdout=null, stderr=null, start_new_session=True
            )
        except OSError:
            self.child = None

    def problem(self) -> str:
        if self.child and self.child.poll() is None:
            return ""
        return f"{self.words[0]} {'was refused' if self.child else 'is missing'}"
