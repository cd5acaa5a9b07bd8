"""A program in a pseudo-terminal, whose screen a test can read."""

import os
import re
import signal
import threading
from contextlib import suppress

import pexpect
import pyte

from tests.rig.wait import until

COLUMNS = 140
ROWS = 50
ENTER = "\r"
ESCAPE = "\x1b"
# These set the keyboard's modes, and pyte would print them.
KEYBOARD_CODES = re.compile(rb"\x1b\[[<>=?][\d;]*[mnuqc]")


class Terminal:
    def __init__(self, words, directory, env):
        self._child = pexpect.spawn(words[0], words[1:], cwd=directory, env=env, dimensions=(ROWS, COLUMNS))
        self._child.delaybeforesend = None
        self._view = pyte.Screen(COLUMNS, ROWS)
        self.pid = self._child.pid
        threading.Thread(target=self._read, daemon=True).start()

    def screen(self):
        rows = ("".join(self._view.buffer[y][x].data for x in range(COLUMNS)).rstrip() for y in range(ROWS))
        return "\n".join(filter(None, rows))

    def wait(self, text):
        """The screen, once it shows this text."""

        def shown():
            screen = self.screen()
            assert text in screen, screen
            return screen

        return until(shown, 30, message=f"the terminal to show {text!r}")

    def press(self, keys):
        self._child.send(keys)

    def answer(self, dialog, key):
        """Claude Code ignores a key that comes just after a dialog has opened, so it is pressed until that closes."""
        self.wait(dialog)

        def closed():
            return dialog not in self.screen() or self.press(key)

        until(closed, interval=0.7, message=f"{dialog!r} to close")

    def submit(self, text):
        """Pastes the text, and presses Enter once it shows."""
        self.wait("❯")
        before = self.screen()
        self.press(f"\x1b[200~{text}\x1b[201~")
        until(lambda: self._input(self.screen()) != self._input(before))
        self.press(ENTER)

    def kill(self):
        if self._child.isalive():
            os.killpg(self.pid, signal.SIGKILL)
            self._child.wait()

    @staticmethod
    def _input(screen):
        return screen.rpartition("❯")[2].partition("\n")[0]

    def _read(self):
        stream = pyte.ByteStream(self._view)
        with suppress(OSError):
            while data := os.read(self._child.child_fd, 65536):
                stream.feed(KEYBOARD_CODES.sub(b"", data))
