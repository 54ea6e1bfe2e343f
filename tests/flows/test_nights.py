"""A short run of the simulation that benchmarks/sixty_nights.py runs for sixty nights."""

import socket
import sys
from copy import copy
from dataclasses import replace
from types import SimpleNamespace

import pytest
from attackbase.schemas.home import Home
from attackbase.warehouse.publish import edit
from loopback import Loopback, Reply
from nights import checks
from nights.plan import FULL_DISK, KILL, SHORT
from nights.runners import Quick
from nights.simulation import Simulation
from nights.world import Night, Purchase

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


def test_each_excuse_for_buying_again_covers_only_its_own_purchase():
    def night(day, *, is_batch=False, **fields):
        return Night(day, purchases=[Purchase("key", None, 0.01, is_batch)], **fields)

    nights = [
        night(0, struck={("llm", KILL)}),
        night(1, is_batch=True),
        night(2, is_batch=True, emptied_replies={"key"}, struck={("batches", KILL)}),
        night(3),
        night(4),
    ]
    reasons = [reason for _, _, reason in checks.bought_again(SimpleNamespace(nights=nights))]
    assert reasons == ["under way in a crash", "emptied in the cache", None, None]


def test_a_request_that_a_kill_cut_off_is_not_served():
    with Loopback(lambda _: Reply()) as server:
        with socket.create_connection((server.host, int(server.url.rpartition(":")[2]))) as client:
            client.sendall(b"POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n{")
            client.shutdown(socket.SHUT_WR)
            assert client.recv(1) == b""
        assert server.requests == []
