"""What a paper is about: its role, and the attacks that its authors ran."""

from dataclasses import dataclass

from ...schemas.document import Document
from ...schemas.reading import Attack
from ...schemas.vocabulary import Domain, Family, Knowledge, Role


@dataclass(frozen=True)
class Profile:
    role: Role
    attacks: tuple[Attack, ...] = ()  # the main one first
    own_names: tuple[str, ...] = ()  # of the paper's own attack, or of its defence where the role is defence

    def attack_for(self, *contexts: str) -> Attack | None:
        """The attack that a number belongs to. `contexts` come nearest first: headers, caption, section heading."""
        return self.attacks[0] if self.attacks else None


_FAMILY_WORDS = {
    Family.EVASION: "adversarial example",
    Family.BACKDOOR: "backdoor",
    Family.UNTARGETED_POISONING: "poisoning",
    Family.MEMBERSHIP_INFERENCE: "membership",
    Family.DATA_RECONSTRUCTION: "inversion",
    Family.MODEL_EXTRACTION: "stealing",
    Family.JAILBREAK: "jailbreak",
}


def profile_paper(document: Document) -> Profile:
    text = " ".join(sentence.text for sentence in document.sentences).lower()
    if text.count("attack") < 20:
        return Profile(Role.NOT_RELEVANT)
    family = max(_FAMILY_WORDS, key=lambda family: text.count(_FAMILY_WORDS[family]))
    return Profile(Role.ATTACK, (Attack(family=family, knowledge=Knowledge.UNSTATED, domain=Domain.VISION),))
