"""Which faults come on which night."""

from dataclasses import dataclass
from itertools import cycle

from .field import N_DAYS
from .world import SOURCES, Night

LAST_FAULT = 40  # the day
KILL, FULL_DISK = "kill", "full disk"
KILL_OF_WORKERS, KILL_OF_CLUSTER = "kill of the workers", "kill of the cluster"
# A fault's place is a server, or what the run writes in the home. A crash strikes at one of that place's moments.
_LIVE_ONLY, _BATCH_ONLY = ("llm",), ("submission", "batches")
CRASHES = [
    ("llm", KILL),
    ("llm", FULL_DISK),
    *((place, KILL) for place in ("submission", "attacks.duckdb")),
    *((place, FULL_DISK) for place in ("parsed", "submission")),
    *((place, KILL) for place in ("replies", "batches", "files", "parsed", "openalex", "digests")),
    *((place, FULL_DISK) for place in ("start", "arxiv pdfs", "batch api", "attacks.duckdb")),
]
TROUBLES = [
    *((source, what) for source in SOURCES for what in ("throttles", "is down", "breaks off")),
    ("arxiv", "sends half"),
    ("openalex", "is out of budget"),
    ("dblp", "challenges"),
    ("semantic_scholar", "sends away"),
    *((host, what) for host in ("arxiv pdfs", "publisher") for what in ("throttles", "is down", "sends half")),
    ("arxiv pdfs", "sends away"),
    ("publisher", "challenges"),
    ("publisher", "breaks off"),
    *(("llm", what) for what in ("throttles", "is down", "breaks off", "sends half", "has no quota")),
    *((place, what) for place in ("submission", "batch api") for what in ("is down", "breaks off")),
    ("batch api", "sends half"),
    ("batch", "is late"),
    ("batch", "expires"),
    ("webhook", "is down"),
    ("parsed", KILL_OF_WORKERS),
    *(("home", what) for what in ("loses parsed", "loses files", "has empty parses", "has an empty reply")),
]


@dataclass(frozen=True)
class Size:
    n_nights: int
    n_backlog: int
    n_new: int
    max_papers: int
    max_cost: float
    llm_batch_tokens: int = 40_000


SHORT, MEDIUM, LONG = Size(15, 12, 6, 6, 0.25), Size(24, 22, 22, 6, 0.3), Size(60, 70, 80, 10, 0.4)


def plan_nights(random, n_nights, *, has_cluster):
    """However many they are, they are spread over the same days. The last third has no faults."""
    nights = [Night(number * N_DAYS // n_nights, has_rounds=number % 3 == 2) for number in range(n_nights)]
    troubled = [night for night in nights if night.day < LAST_FAULT]
    for number, night in enumerate(troubled):
        night.is_batch = number % 5 in (1, 2)
    troubles = random.sample(TROUBLES, len(TROUBLES)) * (1 + n_nights // 30)
    for fault, night in zip(troubles, cycle(troubled)):
        (night if _fits(fault, night) else random.choice([n for n in troubled if _fits(fault, n)])).faults.append(fault)
    crashes = ([("parsed", KILL_OF_CLUSTER)] * has_cluster + CRASHES * 2)[: len(troubled) // 2]
    for fault in crashes:
        # The earliest has the most work to interrupt, and leaves later nights to fall back on.
        _add(fault, sorted(troubled, key=lambda night: night.day * random.random()))
    troubled[len(troubled) * 2 // 3].faults.append(("home", "loses the warehouse"))
    return nights


def put_off(night, nights):
    """A fault that found nothing to strike, as on a night with no download, comes on a later one."""
    for fault in night.faults:
        if fault not in night.struck:
            _add(fault, [later for later in nights if night.day < later.day < LAST_FAULT])


def is_crash(fault):
    return fault[1] in (KILL, FULL_DISK, KILL_OF_CLUSTER)


def _add(fault, nights):
    """To the first that it fits. A night has one crash at most."""
    for night in nights:
        if (
            _fits(fault, night)
            and fault not in night.faults
            and not (is_crash(fault) and any(map(is_crash, night.faults)))
        ):
            night.faults.append(fault)
            return


def _fits(fault, night):
    return fault[0] not in (_LIVE_ONLY if night.is_batch else _BATCH_ONLY)
