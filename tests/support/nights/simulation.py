"""Runs the nights, and strikes at the run's process and its home."""

import errno
import json
import os
import resource
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import psutil
from cluster import running_cluster
from llm_server import KEY
from program import Program, cpu_seconds_of_children

from .field import FIRST_YEAR, make_field
from .plan import FULL_DISK, KILL, KILL_OF_CLUSTER, KILL_OF_WORKERS, plan_nights, put_off
from .world import INPUT_PRICE, OUTPUT_PRICE, World

CONCURRENCY = 2
_DAMAGED = {
    "loses parsed": "parsed",
    "loses files": "files",
    "loses the warehouse": "attacks.duckdb",
    "has empty parses": "parsed/*/*",
    "has an empty reply": "replies/*.json",
}


class Simulation:
    """With `has_own_disk`, the folder is a small file system, which is really filled. Else writes fail with EFBIG."""

    def __init__(self, folder, size, seed, *, has_own_disk=False, has_cluster=False):
        self.size, self._random, self._has_own_disk, self._has_cluster = size, Random(seed), has_own_disk, has_cluster
        self.papers = make_field(self._random, size.n_backlog, size.n_new)
        self.nights = plan_nights(self._random, size.n_nights, has_cluster=has_cluster)
        # Absolute, since the hook compares it with the paths that the product writes to.
        self.program, self._ballast = Program(folder.resolve() / "home"), folder / "ballast"
        self.settings = {"starter": False, "ocr": False, "workers": 1, "first_year": FIRST_YEAR}
        self.settings |= {"llm_concurrency": CONCURRENCY, "llm_max_reply_tokens": 2000}
        self.settings |= {"llm_input_price": INPUT_PRICE, "llm_output_price": OUTPUT_PRICE}
        self.settings |= {name: getattr(size, name) for name in ("max_papers", "max_cost", "llm_batch_tokens")}
        self._cluster, self._scheduler = ExitStack(), None
        self._strikes = {
            KILL: psutil.Process.kill,
            FULL_DISK: self._fill_disk,
            KILL_OF_WORKERS: _kill_workers,
            KILL_OF_CLUSTER: lambda _: self._scheduler.kill(),
        }

    def run(self, runner_type, on_night=lambda night: None):
        with World(self.papers, self._random.random(), self._on_moment) as self.world, self._cluster:
            environment, hook = self.program.environment, str(Path(__file__).with_name("hook"))
            environment |= self.world.environment | {
                "OPENAI_BASE_URL": f"{self.world.llm.url}/v1",
                "OPENAI_API_KEY": KEY,
                "ATTACKBASE_WEBHOOK_URL": self.world.webhook.url,
                "SIMULATION": self.world.clock.url.removeprefix("http://"),
                "PYTHONPATH": os.pathsep.join(filter(None, [hook, environment.get("PYTHONPATH")])),
            }
            with runner_type(self.program) as runner:
                for night in self.nights:
                    self._prepare(night)
                    before = cpu_seconds_of_children()
                    night.status, night.log = runner.run()
                    night.cpu_seconds = cpu_seconds_of_children() - before
                    self._ballast.unlink(missing_ok=True)
                    put_off(night, self.nights)
                    on_night(night)
        return self

    def _prepare(self, night):
        if self._has_cluster and (not self._scheduler or self._scheduler.poll() is not None):
            self._cluster.close()
            folder = Path(self._cluster.enter_context(TemporaryDirectory()))
            self._scheduler, self.settings["dask"] = self._cluster.enter_context(running_cluster(folder, n_workers=2))
        settings = self.settings | {"batch": night.is_batch} | ({"max_minutes": 60} if night.has_rounds else {})
        self.program.home.mkdir(exist_ok=True)
        lines = (f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
        (self.program.home / "attackbase.toml").write_text("".join(lines))
        night.struck |= {fault for fault in night.faults if fault[0] == "home" and self._damage(fault[1], night)}
        at_once = ("start", "submission", "parsed")
        self._countdowns = {fault: 1 if fault[0] in at_once else self._random.randint(1, 3) for fault in night.faults}
        self.world.begin(night)

    def _on_moment(self, place, pid):
        night = self.world.night
        for fault in dict.fromkeys(night.faults):
            if fault[0] == place and fault[1] in self._strikes and pid:
                self._countdowns[fault] -= 1
                if not self._countdowns[fault]:
                    with suppress(psutil.NoSuchProcess):
                        self._strikes[fault[1]](psutil.Process(pid))
                        night.struck.add(fault)

    def _fill_disk(self, process):
        if not self._has_own_disk:
            process.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
            return
        with self._ballast.open("ab", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(2**20))
            except OSError as error:
                assert error.errno == errno.ENOSPC

    def _damage(self, what, night):
        """Whether there was something to damage."""
        paths = sorted(self.program.home.glob(_DAMAGED[what]), key=lambda path: path.stat().st_mtime)
        if what == "has an empty reply":
            paths = paths[-1:]
            night.emptied_replies.update(path.stem.partition("-")[2] for path in paths)
        for path in paths:
            if what.startswith("has"):
                path.write_bytes(b"")
            elif path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        return bool(paths)


def _kill_workers(_):
    """As the kernel does when memory runs out. A worker, here or under Dask, is the parent of its guard."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if process.cmdline()[-1:] == ["trap '' TERM; read _; kill -s KILL 0"]:
                process.parent().kill()
