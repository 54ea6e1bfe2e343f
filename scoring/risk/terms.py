"""Turns a profile's answers into numbers, and applies the zeroing rules."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import prod, sqrt
from statistics import fmean

from .assumptions import assumptions
from .datafiles import load
from .model import UNKNOWN, Attack, Formulas, Need, Section
from .questionnaire import holds, place_of, questions
from .results import Span, Term

_FEEDBACK = ("serving_feedback", "training_feedback")
_MEANS, _GOAL, _SOURCE = "attacker_means", "attacker_goal", "model_source"
_BREAK_IN = "very_hard"


class Terms:
    """An answer is held as the places on its scale that it could be: one, or all if it is unknown.

    An assumed answer gives the value and can rule an attack out, but the range still spans all places.
    """

    def __init__(self, answers: Mapping[str, str], formulas: Formulas) -> None:
        self._is_paper = formulas is Formulas.PAPER
        self.assumed = {} if self._is_paper else assumptions(answers)
        self._stated_answers = answers
        self.answers = dict.fromkeys(questions(), UNKNOWN) | dict(answers) | self.assumed
        self._terms: dict[object, Term] = {}

    def factors(self, attack: Attack) -> list[Term]:
        """The terms of Eq. 1. The paper's formulas have only the paper's factors."""
        needs = [self.term(need) for need in attack.needs if not self._is_paper or questions()[need.question].frame]
        return [*needs, self._effort(attack.effort)] if attack.effort else needs

    def impacts(self, attack: Attack) -> list[Term]:
        if self._is_paper:
            return [self.term(Need(name)) for name in attack.impacts]
        return [
            self._weighed(name, attack.through.get(name, ()), attack.shares.get(name, 1)) for name in attack.impacts
        ]

    def tries(self, attack: Attack) -> Term | None:
        if attack.tries is None:
            return None
        counts = load("practice")["tries"][attack.tries]
        if attack.tries not in questions():
            return Term("rehearsal", attack.tries, Span(counts, counts, counts), "they can rehearse it until it works")
        return self._cached(("tries", attack.tries), lambda: self._valued(attack.tries or "", list(counts.values())))

    def term(self, need: Need) -> Term:
        return self._terms.get(need) or self._cached(need, lambda: self._term(need))

    def unweighted(self, need: Need) -> float:
        """The answer's value in the questionnaire, with the implied answers and the zeroing rule."""
        least, options = (
            place_of(need.question, need.at_least) if need.at_least else 0,
            questions()[need.question].options,
        )
        return fmean(options[place].value * (place >= least) for place in self._implied(need.question))

    def _cached(self, key: object, make: Callable[[], Term]) -> Term:
        if key not in self._terms:
            self._terms[key] = make()
        return self._terms[key]

    def _term(self, need: Need) -> Term:
        name, question = need.question, questions()[need.question]
        values = [option.value for option in question.options]
        if self._is_paper:
            # The paper takes each answer at its word, and zeroes an attack only after scoring it.
            return self._valued(name, values)
        notes = [f"raised by {' and '.join(sources)}"] if (sources := self._raised_by(name)) else []
        is_hurdle = question.section is Section.FACTOR and question.since_format == 1
        if is_hurdle and name not in load("practice")["access"]:
            values = [sqrt(value) for value in values]
        least = place_of(name, need.at_least) if need.at_least else 0
        if self._is_at_the_vendor(name):
            least = max(least, place_of(name, _BREAK_IN) + 1)
        values = [value * (place >= least) for place, value in enumerate(values)]
        return self._valued(name, values, self._implied(name), notes)

    def _valued(
        self, name: str, values: Sequence[float], places: Sequence[int] = (), notes: Sequence[str] = ()
    ) -> Term:
        """`values` has one for each option."""
        possible = [values[place] for place in places or self._stated(name)]
        ends = values if name in self.assumed else possible
        span = Span(fmean(possible), min(ends), max(ends))
        doubt = ["assumed"] if name in self.assumed else ["the mean of what it could be"] * (span.low < span.high)
        return Term(name, self.answers[name], span, "; ".join([*doubt, *notes]))

    def _effort(self, level: str) -> Term:
        row = load("practice")["effort"][level]
        return self._cached(level, lambda: self._valued(_MEANS, row["values"], notes=[f"it takes {row['name']}"]))

    def _weighed(self, name: str, through: tuple[Need, ...], share: float) -> Term:
        def weigh() -> Term:
            harm, motive = self.term(Need(name)), load("practice")["motive"]
            goals = [option.id for option in questions()[_GOAL].options]
            wanted = self._valued(_GOAL, [1 if name in motive["serves"][g] else motive["otherwise"] for g in goals])
            weights = [*map(self.term, through), *[wanted] * (wanted.span.low < 1)]
            weights += [Term("share", "part of this harm", Span(share, share, share))] * (share < 1)
            span = Span(*map(prod, zip(harm.span, *(weight.span for weight in weights), strict=True)))
            severity = [f"{harm.span.value:.3g} before its weights"] * bool(weights)
            return Term(name, harm.answer, span, "; ".join(filter(None, [harm.note, *severity])), tuple(weights))

        return self._cached((name, through, share), weigh)

    def fits(self, attack: Attack) -> bool:
        """Whether it may be an attack on this kind of system."""
        return not self._misfits(attack) and not any(holds(case.condition, self.answers) for case in attack.unless)

    def applicability(self, attack: Attack) -> float:
        """The share of what the unknown characteristics could be that the attack applies to."""
        unknown = [name for name in attack.only_for if self.answers[name] == UNKNOWN]
        return prod([len(attack.only_for[name]) / len(questions()[name].options) for name in unknown])

    def is_possible(self, attack: Attack) -> bool:
        """Whether it may pass the zeroing rules. An unknown answer never rules an attack out."""
        return self.fits(attack) and all(any(self._passes(need)) for need in attack.needs if need.at_least)

    def is_certain(self, attack: Attack) -> bool:
        """Whether it passes them whatever the unknown answers are."""
        stated = self._stated_answers
        is_known = all(stated.get(name, UNKNOWN) != UNKNOWN for name in attack.only_for)
        may_be_excluded = any(
            all(stated.get(name, UNKNOWN) in (*listed, UNKNOWN) for name, listed in case.condition.items())
            for case in attack.unless
        )
        passes = all(all(self._passes(need)) for need in attack.needs if need.at_least)
        return is_known and passes and not may_be_excluded

    def obstacles(self, attack: Attack) -> Iterator[str]:
        """Why the attack scores zero, as sentences."""
        for name in self._misfits(attack):
            fitting = " or ".join(attack.only_for[name])
            yield f"It applies only where {name} is {fitting}; here it is {self._said(name)}."
        for case in attack.unless:
            if holds(case.condition, self.answers):
                yield case.reason + "".join(
                    f" Here {n} is {self._said(n)}." for n in case.condition if n in self.assumed
                )
        if not self._is_paper and not self.fits(attack):
            return  # the other questions may not even have been asked
        for need in attack.needs:
            name = need.question
            if need.at_least and not any(self._passes(need)):
                yield f"It needs {name} to be at least {need.at_least}; here it is {self._said(name)}."
            elif self._is_at_the_vendor(name) and self.answers[name] == _BREAK_IN:
                yield f"It needs a break-in at the vendor, since {_SOURCE} is {self._said(_SOURCE)}."
            elif not self.term(need).span.value:
                yield f"It needs {name}; here that is {self._said(name)}."
        triggers = [self.term(need) for need in attack.triggers.values() if need]
        if triggers and not any(term.span.value for term in triggers):
            yield f"The attacker cannot deliver an input: {self._listed(triggers)}."
        if not any(term.span.value for term in self.impacts(attack)):
            causes = [next((w for w in term.weights if not w.span.value), term) for term in self.impacts(attack)]
            yield f"It would do no harm: {self._listed(causes)}."

    def _said(self, name: str) -> str:
        return self.answers[name] + " (assumed)" * (name in self.assumed)

    def _listed(self, terms: list[Term]) -> str:
        return " and ".join(f"{term.question} is {self._said(term.question)}" for term in terms)

    def _is_at_the_vendor(self, name: str) -> bool:
        return not self._is_paper and self.answers[_SOURCE] in load("practice")["at_the_vendor"].get(name, ())

    def _misfits(self, attack: Attack) -> list[str]:
        return [name for name, values in attack.only_for.items() if self.answers[name] not in (*values, UNKNOWN)]

    def _passes(self, need: Need) -> list[bool]:
        name, least = need.question, place_of(need.question, need.at_least or "")
        if self._is_paper and name in _FEEDBACK:
            # Appendix F.2 accepts feedback from either phase.
            serving, training = map(self._stated, _FEEDBACK)
            return [max(one, other) >= least for one in serving for other in training]
        return [place >= least for place in self._implied(name)]

    def _stated(self, name: str) -> list[int]:
        answer = self.answers[name]
        return list(range(len(questions()[name].options))) if answer == UNKNOWN else [place_of(name, answer)]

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
                floors = [place_of(name, rule["gives"]) * (at == place_of(source, rule["when"])) for at in floors]
            yield source, floors
