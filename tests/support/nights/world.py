"""The servers of a simulation. They fail as the night's faults say, and keep a ledger of what they serve and bill."""

import hashlib
import json
import threading
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, time, timedelta
from functools import partial
from random import Random
from time import monotonic

from llm_server import BatchApi, as_reply, error, right_answer
from loopback import CHALLENGE_PAGE, Loopback, Reply
from services import OUT_OF_BUDGET, Services

from .field import FIRST_DAY, FIRST_YEAR

SOURCES = ("arxiv", "openalex", "semantic_scholar", "dblp", "crossref")
_BAD_YEARS_END = f":{FIRST_YEAR}-12-31"
INPUT_PRICE, OUTPUT_PRICE = 2, 10  # dollars per million tokens


def _half(reply):
    return reply.body[: len(reply.body) // 2]


# What becomes of a good reply, and of which share of a night's replies.
SPOILERS = {
    "throttles": (0.4, lambda _: error(429, "rate_limit_exceeded", **{"Retry-After": "0.01"})),
    "sends away": (1, lambda _: error(429, "rate_limit_exceeded", **{"Retry-After": "7200"})),
    "is down": (1, lambda _: Reply("Bad day", 500)),
    "breaks off": (0.4, lambda reply: replace(reply, body=_half(reply), headers={"Content-Length": "9999999"})),
    "sends half": (0.4, lambda reply: replace(reply, body=_half(reply))),
    "challenges": (1, lambda _: Reply(CHALLENGE_PAGE)),
    "is out of budget": (0.5, lambda _: OUT_OF_BUDGET),
    "has no quota": (0.5, lambda _: error(429, "insufficient_quota")),
}
_AFTER_THE_WORK = ("breaks off", "sends half")


@dataclass
class Purchase:
    key: str
    paper: object
    dollars: float
    is_batch: bool
    is_lost: bool = False  # the server spoilt the reply


@dataclass
class Night:
    """Its plan, and its page of the ledger."""

    day: int
    is_batch: bool = False
    has_rounds: bool = False  # time and money bound it, not max_papers
    faults: list[tuple[str, str]] = field(default_factory=list)  # each a place, and what happens there
    struck: set[tuple[str, str]] = field(default_factory=set)
    emptied_replies: set[str] = field(default_factory=set)  # the keys, before the run
    requests: Counter = field(default_factory=Counter)
    pdfs: set = field(default_factory=set)  # the papers that were delivered whole
    purchases: list[Purchase] = field(default_factory=list)  # a batch's belong to the night that submitted it
    n_queued_tokens: int = 0
    status: int | None = None
    log: str = ""
    cpu_seconds: float = 0.0

    @property
    def dollars(self):
        return sum(purchase.dollars for purchase in self.purchases)


class World(ExitStack):
    """`on_moment` is called with a place and the run's process id: before each write, and before each reply."""

    def __init__(self, papers, seed, on_moment):
        super().__init__()
        self.papers, self.told, self.night = papers, set(), Night(0)
        self._seed, self._n_draws, self._on_moment, self._lock = seed, Counter(), on_moment, threading.RLock()
        self._pid, self._dawn, self._submitted_in = None, monotonic(), {}
        self._searched, self._all = Services([]), self.enter_context(Services([]))
        self.enter_context(self._searched).url = self._all.url  # only its handlers are used
        self._batches = BatchApi(self._answer)
        self._all.handler = self._route
        self._publisher = self.enter_context(Loopback(partial(self._serve, "publisher", self._pdf)))
        self.llm = self.enter_context(Loopback(self._route_llm))
        self.webhook = self.enter_context(Loopback(partial(self._serve, "webhook", self._take_digest)))
        self.clock = self.enter_context(Loopback(self._tick))
        self.environment = self._all.environment(*SOURCES)

    def begin(self, night):
        with self._lock:
            self._end_batches(night)
            self.night, self._dawn, self._pid = night, monotonic(), None
            listed = [paper for paper in self.papers if paper.listed_on <= night.day]
            # Each hidden paper is cited by the next preprint.
            cited = {paper.number + 5: (paper.title,) for paper in self.papers if paper.kind == "only cited"}
            works = {paper: paper.work(night.day, self._publisher.url, cited.get(paper.number, ())) for paper in listed}
            self._all.works[:] = works.values()
            self._searched.works[:] = [work for paper, work in works.items() if paper.kind != "only cited"]

    def now(self):
        start = datetime.combine(FIRST_DAY + timedelta(self.night.day), time(2, 30), UTC)
        return start.timestamp() + monotonic() - self._dawn

    def _draw(self, *subject):
        """Each subject has its own series, so that luck does not depend on the order in which requests arrive."""
        key = self.night.day, subject
        self._n_draws[key] += 1
        return Random(repr((self._seed, key, self._n_draws[key]))).random()

    def _tick(self, request):
        with self._lock:
            self._pid = int(request.params["pid"])
            self._on_moment(request.path[1:], self._pid)
            return Reply(str(self.now()))

    def _serve(self, place, handler, request):
        with self._lock:
            if not self._pid:  # sent by last night's run just before its kill, so not for tonight's ledger
                return Reply(status=500)
            night = self.night
            night.requests[place] += 1
            faults = [what for where, what in night.faults if where == place and what in SPOILERS]
            call = request.body if place == "llm" else None  # only these come several at a time
            fault = next((what for what in faults if self._draw(place, what, call) < SPOILERS[what][0]), None)
            if fault:
                night.struck.add((place, fault))
            reply = handler(request, bool(fault)) if not fault or fault in _AFTER_THE_WORK else None
            self._on_moment(place, self._pid)
            return SPOILERS[fault][1](reply) if fault else reply

    def _route(self, request):
        name = request.path.split("/")[1]
        if name == "pdf":
            return self._serve("arxiv pdfs", self._pdf, request)
        if name == "semantic_scholar" and request.params.get("publicationDateOrYear", "").endswith(_BAD_YEARS_END):
            return self._serve(name, lambda *_: Reply("This year never works", 400), request)
        is_search = name == "arxiv" or "search" in request.path + request.params.get("filter", "")
        handler = (self._searched if is_search else self._all).handlers[name]
        return self._serve(name, lambda request, _: handler(request), request)

    def _pdf(self, request, is_spoilt):
        paper = self.papers[int(request.path.rpartition(".")[2])]
        if paper.kind == "closed" or self.night.day < paper.opens_on:
            return Reply("Subscribe", 403)
        if not is_spoilt:
            self.night.pdfs.add(paper)
        return Reply(paper.pdf)

    def _take_digest(self, request, _):
        self.told |= {paper["title"] for paper in json.loads(request.body)["new_papers"]}
        return Reply()

    def _route_llm(self, request):
        if request.path.endswith("/chat/completions"):
            return self._serve("llm", self._call, request)
        is_submission = (request.method, request.path) == ("POST", "/v1/batches")
        return self._serve("submission" if is_submission else "batch api", self._batch_api, request)

    def _call(self, request, is_spoilt):
        purchase = self._bill(body := json.loads(request.body), self.night, is_batch=False)
        purchase.is_lost = is_spoilt or purchase.paper.kind == "unanswerable"
        reply = as_reply(self._answer(body))
        return SPOILERS["breaks off"][1](reply) if purchase.paper.kind == "unanswerable" else reply

    def _batch_api(self, request, _):
        reply = self._batches(request)
        for batch in self._batches.batches:
            self._submitted_in.setdefault(batch["id"], self.night)
        queued = [line["body"] for _, line in self._open_lines()]
        n_tokens = sum(self._answer(body)["usage"]["prompt_tokens"] for body in queued)
        self.night.n_queued_tokens = max(self.night.n_queued_tokens, n_tokens)
        return reply

    def _end_batches(self, night):
        lines, failed = self._open_lines(), {}
        faults = {what for where, what in night.faults if where == "batch" and lines}
        night.struck |= {("batch", what) for what in faults}
        if "is late" in faults:
            return
        for batch, line in lines:
            if "expires" in faults and self._draw("batch", line["custom_id"]) < 0.5:
                failed[id(line)] = (408, "batch_expired")
            elif self._paper_in(line["body"]).kind == "unanswerable":
                failed[id(line)] = (500, "server_error")
            else:
                self._bill(line["body"], self._submitted_in[batch["id"]], is_batch=True)
        self._batches.finish("expired" if "expires" in faults else "completed", lambda line: failed.get(id(line)))

    def _open_lines(self):
        waiting = (batch for batch in self._batches.batches if batch["status"] == "in_progress")
        return [(batch, line) for batch in waiting for line in self._batches.files[batch["input_file_id"]]]

    def _answer(self, body):
        """A reply takes from half of the allowed tokens to all."""
        n_allowed, text = body["max_completion_tokens"], json.dumps(body)
        usage = {
            "prompt_tokens": len(text) // 4,
            "completion_tokens": n_allowed - int(_key(body), 16) % (n_allowed // 2),
        }
        return right_answer(body) | {"usage": usage}

    def _bill(self, body, night, *, is_batch):
        usage = self._answer(body)["usage"]
        dollars = (usage["prompt_tokens"] * INPUT_PRICE + usage["completion_tokens"] * OUTPUT_PRICE) / 1e6
        night.purchases.append(Purchase(_key(body), self._paper_in(body), dollars / (1 + is_batch), is_batch))
        return night.purchases[-1]

    def _paper_in(self, body):
        return next(paper for paper in self.papers if paper.words[0] in body["messages"][1]["content"])


def _key(body):
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()[:32]
