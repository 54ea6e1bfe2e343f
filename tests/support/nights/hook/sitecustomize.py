"""Python imports this into each process of a simulation. The one that takes the run's lock gets the simulated clock,
and waits for the simulation before each of its writes, so that a fault can strike there.
"""

import os
import sys
from pathlib import Path

_journeys = []


def _tell(moment):
    """Returns the simulated time."""
    from http.client import HTTPConnection

    connection = HTTPConnection(os.environ["SIMULATION"])
    connection.request("GET", f"/{moment}?pid={os.getpid()}")
    return float(connection.getresponse().read())


def _watch(event, arguments):
    if event not in ("open", "os.rename") or "SIMULATION" not in os.environ:
        return
    if event == "open" and str(arguments[0]).endswith("run.holder") and arguments[1] == "w" and not _journeys:
        import time_machine

        _journeys.append(time_machine.travel(_tell("start")).start())
    elif (
        event == "os.rename" and _journeys and Path(arguments[1]).is_relative_to(home := os.environ["ATTACKBASE_HOME"])
    ):
        now = _tell(Path(arguments[1]).relative_to(home).parts[0])
        os.utime(arguments[0], (now, now))  # the file system knows only the real time


sys.addaudithook(_watch)
