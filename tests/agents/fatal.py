"""Analysis that kills its process outright, as a crash in a compiled library or a lack of memory does."""

import os
import signal

from agents.analyse_agent import analyse_batch

MARK = b"fatal to analyse"


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def analyse_or_die(folder, snapshot, arrivals):
    if any(MARK in arrival.payload for arrival in arrivals):
        die()
    return analyse_batch(folder, snapshot, arrivals)
