"""Turns a profile's answers into numbers, and applies the zeroing rules."""

from collections.abc import Iterator, Mapping
from math import fsum, prod

from .datafiles import load
from .model import UNKNOWN, Attack, Formulas, Need, Span, Term
from .questionnaire import questions

_FEEDBACK = ("serving_feedback", "training_feedback")


class Terms:
    """An answer is held as the places on its scale that it could be: one, or all if it is unknown."""

    def __init__(self, answers: Mapping[str, str], formulas: Formulas) -> None:
        self.answers = answers
        self._is_paper = formulas is Formulas.PAPER
        self._terms: dict[Need, Term] = {}

    def factors(self, attack: Attack) -> list[Term]:
        """The terms of Eq. 1. The paper's formulas have only the paper's factors."""
        return [self.term(need) for need in attack.needs if not self._is_paper or questions()[need.question].frame]

    def impacts(self, attack: Attack) -> list[Term]:
        return [self.term(Need(name)) for name in attack.impacts]

    def term(self, need: Need) -> Term:
        if need not in self._terms:
            self._terms[need] = self._term(need)
        return self._terms[need]

    def _term(self, need: Need) -> Term:
        name = need.question
        # The paper takes each answer at its word, and zeroes an attack only after scoring it.
        places = self._stated(name) if self._is_paper else self._implied(name)
        least = 0 if self._is_paper or need.at_least is None else _place(name, need.at_least)
        values = [questions()[name].options[place].value if place >= least else 0.0 for place in places]
        span = Span(fsum(values) / len(values), min(values), max(values))
        notes = ["the mean of what it could be"] if span.low < span.high else []
        if not self._is_paper and (sources := self._raised_by(name)):
            notes.append(f"raised by {' and '.join(sources)}")
        return Term(name, self.answers[name], span, "; ".join(notes))

    def fits(self, attack: Attack) -> bool:
        """Whether it may be an attack on this kind of system."""
        return not any(self._misfits(attack))

    def applicability(self, attack: Attack) -> float:
        """The share of what the unknown characteristics could be that the attack applies to."""
        unknown = [name for name in attack.only_for if self.answers[name] == UNKNOWN]
        return prod([len(attack.only_for[name]) / len(questions()[name].options) for name in unknown])

    def is_possible(self, attack: Attack) -> bool:
        """Whether it may pass the zeroing rules. An unknown answer never rules an attack out."""
        return self.fits(attack) and all(any(self._passes(need)) for need in attack.needs if need.at_least)

    def is_certain(self, attack: Attack) -> bool:
        """Whether it passes them whatever the unknown answers are."""
        is_known = all(self.answers[name] != UNKNOWN for name in attack.only_for)
        return is_known and all(all(self._passes(need)) for need in attack.needs if need.at_least)

    def obstacles(self, attack: Attack) -> Iterator[str]:
        """Why the attack scores zero, as sentences."""
        for name in self._misfits(attack):
            fitting = " or ".join(attack.only_for[name])
            yield f"It applies only where {name} is {fitting}; here it is {self.answers[name]}."
        for need in attack.needs:
            answer = self.answers[need.question]
            if need.at_least and not any(self._passes(need)):
                yield f"It needs {need.question} to be at least {need.at_least}; here it is {answer}."
            elif not self.term(need).span.high:
                yield f"It needs {need.question}; here that is {answer}."
        triggers = [self.term(need) for need in attack.triggers.values() if need]
        if triggers and not any(term.span.high for term in triggers):
            yield f"The attacker cannot deliver an input: {_listed(triggers)}."
        if not any(term.span.high for term in self.impacts(attack)):
            yield f"It would do no harm: {_listed(self.impacts(attack))}."

    def _misfits(self, attack: Attack) -> list[str]:
        return [name for name, values in attack.only_for.items() if self.answers[name] not in (*values, UNKNOWN)]

    def _passes(self, need: Need) -> list[bool]:
        name, least = need.question, _place(need.question, need.at_least or "")
        if self._is_paper and name in _FEEDBACK:
            # Appendix F.2 accepts feedback from either phase.
            serving, training = map(self._stated, _FEEDBACK)
            return [max(one, other) >= least for one in serving for other in training]
        return [place >= least for place in self._implied(name)]

    def _stated(self, name: str) -> list[int]:
        answer = self.answers[name]
        return list(range(len(questions()[name].options))) if answer == UNKNOWN else [_place(name, answer)]

    def _implied(self, name: str) -> list[int]:
        places = self._stated(name)
        for _, floors in self._floors(name):
            places = [max(place, floor) for place in places for floor in floors]
        return places

    def _raised_by(self, name: str) -> list[str]:
        return [source for source, floors in self._floors(name) if max(floors) > min(self._stated(name))]

    def _floors(self, name: str) -> Iterator[tuple[str, list[int]]]:
        for rule in load("catalogue")["implications"].get(name, ()):
            source = rule["source"]
            floors = self._stated(source)
            if "when" in rule:
                floors = [_place(name, rule["gives"]) * (place == _place(source, rule["when"])) for place in floors]
            yield source, floors


def _place(name: str, answer: str) -> int:
    return [option.id for option in questions()[name].options].index(answer)


def _listed(terms: list[Term]) -> str:
    return " and ".join(f"{term.question} is {term.answer}" for term in terms)
