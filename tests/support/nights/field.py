"""A seeded literature that grows from day to day, and what should become of each paper."""

from dataclasses import dataclass
from datetime import date, timedelta

from papers import ABSTRACT, paper_pdf
from services import Work

FIRST_DAY, FIRST_YEAR = date(2025, 12, 10), 2023  # so that the nights cross a new year
N_DAYS = 60
LAST_NEWS = 36  # the day after which nothing appears or opens
# Dealt in turn. The first ones are in the backlog.
KINDS = (
    "preprint",
    "link opens late",
    "published",
    "link appears late",
    "unanswerable",  # the LLM's reply always breaks off, and is billed
    "only cited",  # no search finds it
    "retracted",
    "preprint appears late",
    "closed",
    "off topic",
    *4 * ("preprint", "published", "both"),
)
UNREACHABLE = ("unanswerable", "closed", "off topic")


@dataclass(frozen=True)
class Paper:
    number: int
    kind: str
    words: tuple[str, ...]
    published: date
    listed_on: int  # days from FIRST_DAY
    opens_on: int

    @property
    def title(self):
        topic = "Counting Kites on" if self.kind == "off topic" else "Adversarial Examples against"
        return "{} {} {} with {}".format(topic, *self.words)

    @property
    def arxiv_id(self):
        return f"{self.published:%y%m}.{self.number:05d}"

    @property
    def percentages(self):
        """Its own, so that a number under the wrong paper shows."""
        return [10 + 20 * cell + self.number % 200 / 10 for cell in range(4)]

    @property
    def pdf(self):
        cells = [f"{value:.1f}" for value in self.percentages]
        return paper_pdf(self.title, rows=(("FGSM", *cells[:2]), ("PGD", *cells[2:])))

    def work(self, day, publisher_url, cites=()):
        """What the services know of it on that day."""
        kind, is_open = self.kind, day >= self.opens_on
        is_preprint = kind in ("preprint", "unanswerable", "off topic")
        has_link = kind in ("published", "both", "link opens late", "retracted", "only cited")
        has_preprint = is_preprint or kind == "both" or (kind == "preprint appears late" and is_open)
        return Work(
            self.title,
            (f"Ada {self.words[0]}", f"Bo {self.words[1]}"),
            self.published.isoformat(),
            "Kites are counted." if kind == "off topic" else ABSTRACT,
            venue=None if is_preprint or kind == "only cited" else "NeurIPS",
            doi=None if is_preprint else f"10.5555/w{self.number}",
            arxiv_id=self.arxiv_id if has_preprint else None,
            pdf_url=f"{publisher_url}/{self.arxiv_id}"
            if has_link or (kind == "link appears late" and is_open)
            else None,
            is_retracted=kind == "retracted" and day >= LAST_NEWS,
            cites=cites,
        )


def made_up_word(random):
    return "".join(random.choice("bdfgklmnprstvz") + random.choice("aeiou") for _ in range(4)).title()


def make_field(random, n_backlog, n_new):
    papers = []
    for number in range(n_backlog + n_new):
        kind, is_new = KINDS[number % len(KINDS)], number >= n_backlog
        is_early = "late" in kind or kind == "retracted"
        listed_on = random.randint(1, LAST_NEWS // 3 if is_early else LAST_NEWS) if is_new else 0
        # Services list a new paper up to ten days after its date.
        age = random.randint(0, 10) if is_new else random.randint(1, (FIRST_DAY - date(FIRST_YEAR, 1, 1)).days)
        opens_on = listed_on + random.randint(6, 14) if "late" in kind else 0
        published = FIRST_DAY + timedelta(listed_on - age)
        words = tuple(made_up_word(random) for _ in range(3))
        papers.append(Paper(number, kind, words, published, listed_on, opens_on))
    return papers
