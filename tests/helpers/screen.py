"""The real window on a virtual X screen, with real key events."""

import contextlib
import os
import shutil
import subprocess

from .command import FEWCAM, json_lines, wait_for
from .data import need


@contextlib.contextmanager
def virtual_screen(size="1440x900"):
    """Gives the environment in which programs use it."""
    need(shutil.which("Xvfb") and shutil.which("xdotool"), "Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", f"{size}x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        finally:
            server.terminate()


class App:
    """`fewcam live`, writing its answers to `output`."""

    def __init__(self, screen, output, *arguments, command=(FEWCAM,), **environment):
        self._output, self._environment = output, os.environ | screen | environment
        self._log = output.with_suffix(".log")
        self._read, self._answers = 0, []
        with self._log.open("w") as log:
            command = [*command, *map(str, arguments), "--output", str(output)]
            self.process = subprocess.Popen(command, env=self._environment, stderr=log, cwd=output.parent)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def messages(self):
        return self._log.read_text()

    def answers(self):
        assert self.process.poll() is None, self.messages
        if self._output.exists():
            with self._output.open() as file:
                file.seek(self._read)
                text = file.read()
            self._read += text.rfind("\n") + 1
            self._answers += json_lines(text)
        return self._answers

    def next_answer(self, wanted=lambda answer: True):
        """The first such answer from now on."""
        seen = len(self.answers())
        return wait_for(lambda: next(filter(wanted, self.answers()[seen:]), None))

    def xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self._environment, check=True)
