"""Kills a process that is teaching, again and again. Usage: killing.py PROJECT PICTURE TIMES

It forks, so that a hundred starts take seconds. It prints what was acknowledged and what was found after each kill.
"""

import json
import os
import random
import select
import signal
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

from fewcam.core.pictures.stills import read_picture
from fewcam.core.project.file import Burst
from fewcam.core.workflow.project import Project


def teach_for_ever(path, picture, pipe):
    with Project(path, write=True) as project:
        while True:
            project.add_shot(random.randint(1, 9), picture, Burst("key"))
            os.write(pipe, b".")
            project.change_settings(strictness=random.random())


def main(path, picture, times):
    chance = random.Random(0)
    for _ in range(times):
        ours, theirs = os.pipe()
        if not (child := os.fork()):
            teach_for_ever(path, picture, theirs)
        os.close(theirs)
        if chance.random() < 0.5:  # On a slow disk, every kill would otherwise come before the first shot.
            select.select([ours], [], [])
        time.sleep(chance.uniform(0, 0.05))
        os.kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with os.fdopen(ours, "rb") as pipe:
            acknowledged = len(pipe.read())
        interrupted = Path(f"{path}-journal").exists()
        with Project(path, write=not path.exists() or chance.random() < 0.5 or path.stat().st_size < 10**5) as project:
            shots = project.contents().shot_ids
            whole = all(project.picture(shot).shape == picture.shape for shot in shots[-3:])
        with closing(sqlite3.connect(path)) as sql:
            faults = [*sql.execute("PRAGMA integrity_check"), *sql.execute("PRAGMA foreign_key_check")]
        sound = whole and faults == [("ok",)] and status == -signal.SIGKILL
        print(json.dumps({"acknowledged": acknowledged, "shots": len(shots), "sound": sound, "cut": interrupted}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), read_picture(Path(sys.argv[2])), int(sys.argv[3]))
