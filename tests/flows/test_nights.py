"""A short run of the simulation that benchmarks/sixty_nights.py runs for sixty nights."""

import sys
from copy import copy
from dataclasses import replace

import pytest
from attackbase.schemas.home import Home
from attackbase.warehouse.publish import edit
from nights import checks
from nights.plan import FULL_DISK, KILL, SHORT
from nights.runners import Quick
from nights.simulation import Simulation

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it limits the file size of a running process")


def test_troubled_nights_mine_each_paper_once_and_pay_once_within_the_caps(tmp_path):
    simulation = Simulation(tmp_path, SHORT, seed=1).run(Quick)
    assert checks.findings(simulation) == []
    struck = {fault for night in simulation.nights for fault in night.struck}
    assert {what for _, what in struck} >= {FULL_DISK, "throttles", "is down", "sends half", "loses the warehouse"}
    assert struck >= {("llm", KILL), ("attacks.duckdb", KILL)}  # at a server, and at a write
    assert {purchase.is_batch for night in simulation.nights for purchase in night.purchases} == {False, True}

    # The checks can fail: a batch's answers are billed again on the last night, and a paper's numbers get lost.
    batch = next(night for night in simulation.nights if any(purchase.is_batch for purchase in night.purchases))
    simulation.nights[-1] = replace(simulation.nights[-1], purchases=list(map(copy, 99 * batch.purchases)), status=1)
    with edit(Home(simulation.program.home), "test") as db:
        db.execute("DELETE FROM store.measurements WHERE value = 0.1")
    failing = {finding.partition(":")[0] for finding in checks.findings(simulation)}
    assert failing == {check.__name__ for check in checks.CHECKS}
