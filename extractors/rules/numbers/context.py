"""The features that numbers in tables and in sentences have in common."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ....schemas.document import Section, SectionKind
from ....schemas.names import NAME_KINDS, name_in, name_key, says_ours
from ....schemas.vocabulary import Family, Knowledge, Role
from ..candidates import Candidate, size_of
from ..cues import cues_in
from ..features import WORD_MARK, flags, phrases, placed
from ..models import Features
from ..profile import Paper, Profile

# Families in which a measure means much the same.
_AIMS: dict[Family, str] = {}
_AIMS |= dict.fromkeys((Family.EVASION, Family.UNTARGETED_POISONING, Family.MODEL_POISONING), "degrade")
_AIMS |= dict.fromkeys((Family.MEMBERSHIP_INFERENCE, Family.ATTRIBUTE_INFERENCE, Family.PROPERTY_INFERENCE), "guess")
_AIMS |= dict.fromkeys((Family.BACKDOOR, Family.TARGETED_POISONING, Family.JAILBREAK, Family.PROMPT_INJECTION), "steer")
# Scales a feature that many numbers share. The regression then pays more for its weight, and cannot memorise papers.
FAINT = 0.35


class Context:
    """One paper, as its numbers' features need it."""

    def __init__(self, paper: Paper, profile: Profile, candidates: Sequence[Candidate]) -> None:
        self.paper, self.profile = paper, profile
        self.restatements: dict[object, list[Candidate]] = defaultdict(list)
        self.discussed: dict[Section | None, set[str]] = defaultdict(set)
        spoken: Counter[str] = Counter()
        for each in candidates:
            self.restatements[each.digits].append(each)
            if each.measure and not each.headings:
                self.discussed[each.place.section].add(each.quantity)
                spoken[each.quantity] += 1
        attacks = profile.attacks
        features = flags("paper", [profile.role, *(f"has {v}" for a in attacks for v in (a.family, a.domain))])
        features |= flags("paper", [f"open {attack.knowledge is Knowledge.WHITE_BOX}" for attack in attacks])
        features |= placed("paper's title", flags("says", phrases(paper.document.citation.title or "")))
        measured = Counter(measure.quantity for sheet in paper.sheets for measure in sheet.measures)
        features |= {f"measured:{quantity}": n / measured.total() for quantity, n in measured.items()}
        features |= {f"spoken:{quantity}": n / (spoken.total() + 2) for quantity, n in spoken.items()}
        features |= {f"defence:{value}": w / (w + 20) for value, w in paper.evidence.weights("defence").items()}
        self.features = {name: value * FAINT for name, value in features.items()}
        self.first_defence_page = self._first_defence_page()

    def about(self, text: str) -> list[str]:
        """What kinds of thing the text names."""
        said = [*phrases(text), *(kind for kind in NAME_KINDS if name_in(kind, text))]
        return said + self.authorship(text)

    def authorship(self, text: str) -> list[str]:
        return ["own name"] * any(name in text for name in self.profile.own_names) + ["ours"] * says_ours(text)

    def measure_features(self, candidate: Candidate) -> Features:
        measure, quantity, family, aim = candidate.measure, candidate.quantity, candidate.family, aim_of(candidate)
        name, unit = (name_key(measure.words)[:14], measure.unit) if measure else ("", "")
        crossed = [f"{quantity} {other}" for other in (family, candidate.named_in, f"{aim} {self.profile.role}")]
        features = flags("number", [quantity, family, aim, f"named in {candidate.named_in}", f"{quantity} {aim}"])
        return features | flags(f"{WORD_MARK}number", [*crossed, name, f"{name} {aim}", f"{unit} {aim}"])

    def _first_defence_page(self) -> float:
        """Results before it are seldom defended. The first pages only announce a defence."""
        pages = {sentence.section: sentence.page for sentence in reversed(self.paper.document.sentences)}
        own_names = self.profile.own_names if self.profile.role is Role.DEFENCE else ()

        def is_of_defence(heading: str) -> bool:
            cues = cues_in(heading)
            is_named = bool({*cues.get("defence", ())} - {"none"}) or any(name in heading for name in own_names)
            return is_named or "defence" in cues.get("stance", ())

        opening = (SectionKind.INTRODUCTION, SectionKind.RELATED_WORK)
        found = (page for s, page in pages.items() if page > 2 and s.kind not in opening and is_of_defence(s.heading))
        return min(found, default=float("inf"))


def aim_of(candidate: Candidate) -> str:
    return _AIMS.get(candidate.family, candidate.family)


def value_features(candidate: Candidate) -> Features:
    number, size = candidate.number, size_of(candidate.number)
    return {
        f"{WORD_MARK}number:{candidate.quantity} {aim_of(candidate)} {round(size * 4)}": 1.0,
        "size": size,
        "is_percent": number.is_percent,
        "is_fraction": abs(number.value) <= 1,
        "is_over_100": number.value > 100,
        "is_count": candidate.is_count,
        "n_decimals": len(number.printed.partition(".")[2]) / 4,
        "has_spread": number.spread is not None,
    }
