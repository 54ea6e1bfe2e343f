"""Shows the answers, arithmetic and papers behind one score, or why an attack was ruled out."""

import shlex
import textwrap
from collections.abc import Sequence

from ...schemas.text import counted, plain
from ...scoring.rates import Estimate
from ...scoring.risk.lookup import changes_for, find_attacks
from ...scoring.risk.model import Attack, Source
from ...scoring.risk.results import Assessment, Explanation, ModeScore, Risk, Term, Variant, is_borrowed
from .output import paragraph, say
from .risks import print_change, print_provenance, print_reasons, print_what_if

_TOP_CHANGES = 3
_TITLE_WIDTH = 68
_SOURCES = {
    Source.NAMED: "named in FRAME",
    Source.INFERRED: "inferred from FRAME's names",
    Source.ADDED: "not in FRAME",
}


def print_explanation(assessment: Assessment, typed: str) -> None:
    wanted, profiles = find_attacks(assessment, typed)
    print_what_if(assessment)
    for number, profile in enumerate(profiles):
        print(end="\n" * bool(number))
        paragraph(f"{profile.system}, against {profile.threat_actor}", indent=2)
        for risk in assessment.risks:
            variants = [variant for variant in risk.variants if variant.attack.id in wanted]
            if risk.profile is profile and variants:
                _print_variant(variants[0], risk)
                _print_remedies(assessment, risk, variants[0].attack)
                _print_others(variants[1:])
        entries = [entry for entry in assessment.ruled_out if entry.profile is profile and entry.attack.id in wanted]
        if len(entries) == len(wanted):
            say("\nRuled out, so the score is 0")
            for entry in entries:
                print_reasons(entry)
        elif entries:
            paragraph(", ".join(entry.attack.id for entry in entries), "  ruled out: ")
    print_provenance(assessment)


def _print_variant(variant: Variant, risk: Risk) -> None:
    attack, explanation = variant.attack, variant.explanation
    say()
    paragraph(f"{attack.name}: {variant.score:.2f} of 10, range {variant.low:.2f}–{variant.high:.2f}", indent=2)
    paragraph(attack.summary, "  ")
    paragraph(f"It is {attack.id} ({_SOURCES[attack.source]}), under risk {risk.rank}: {attack.title}.", "  ")
    say("\nWhat it needs (Eq. 1)")
    for term in explanation.factors:
        _print_term(term)
    for mode in explanation.modes:
        _print_mode(mode, explanation)
    say("\nWhat it harms (Eq. 5)")
    for term in explanation.impacts:
        _print_term(term)
        for weight in term.weights:
            _print_term(weight, "  × ")
    say("\nScore (Eq. 8 and 9)")
    _print_step("likelihood", _format_union([mode.likelihood for mode in explanation.modes], explanation.likelihood))
    _print_step("impact", _format_union([term.span.value for term in explanation.impacts], explanation.impact))
    parts = [explanation.likelihood, explanation.impact]
    parts += [explanation.applicability] if explanation.applicability < 1 else []
    parts += [] if explanation.retraining_rate is None else [explanation.retraining_rate]
    _print_step("score", f"10 × {' × '.join(f'{part:.3f}' for part in parts)} = {variant.score:.2f}")
    for note in explanation.notes:
        paragraph(note, "  ")
    for mode in explanation.modes:
        _print_evidence(mode.evidence)


def _print_mode(mode: ModeScore, explanation: Explanation) -> None:
    say(f"\nIn {mode.mode} mode (Eq. 2 to 7)")
    terms = [*explanation.factors, *filter(None, [mode.trigger])]
    if mode.trigger:
        _print_term(mode.trigger)
    product = " × ".join(f"{term.span.value:.3g}" for term in terms)
    _print_step("feasibility", f"{product} = {mode.feasibility:.3g}")
    if mode.chance is None:
        _print_step("on the log scale", f"{mode.scaled_feasibility:.3f}")
    rate = mode.success_rate
    _print_step("success rate", f"{rate.value:.3f}, range {rate.low:.2f}–{rate.high:.2f}, {_basis(mode.evidence)}")
    chance = rate.value if mode.chance is None else mode.chance
    if tries := explanation.tries:
        _print_step("independent tries", f"{tries.span.value:.3g}, for {tries.question} {tries.answer}")
        _print_step("chance of one success", f"1 − (1 − {rate.value:.3f})^{tries.span.value:.3g} = {chance:.3f}")
    _print_step("likelihood", f"{mode.scaled_feasibility:.3f} × {chance:.3f} = {mode.likelihood:.3f}")


def _basis(estimate: Estimate) -> str:
    if estimate.is_prior:
        return "a prior, not evidence"
    if estimate.own_rows:
        return f"from {counted(len(estimate.own_rows), 'own measurement')}"
    return "borrowed " * is_borrowed(estimate) + f"from {counted(estimate.n_papers, 'paper')}"


def _print_evidence(estimate: Estimate) -> None:
    question = estimate.question
    defence = question.defence_name or question.defence_kind
    say(f"\nBehind the {question.mode} rate" + f" against {plain(defence or '')}" * bool(defence))
    for note in estimate.notes:
        paragraph(note, "  ")
    middle = "Median" if estimate.pooling else "Mean"
    for batch in estimate.batches:
        match = f"another or unknown {', '.join(batch.relaxed)}" if batch.relaxed else "an exact match"
        paragraph(f"{middle} {batch.success_rate:.3f} at weight {round(batch.weight, 3):g}, with {match}:", "  ")
        for vote in batch.votes:
            title = textwrap.shorten(plain(f"{vote.paper_id} {vote.title or ''}"), _TITLE_WIDTH, placeholder="…")
            say(f"    {vote.success_rate:.3f}  {title}")
    if estimate.n_papers:
        asked = {"family": question.family, **question.asked, "mode": question.mode, "defence": question.defence}
        flags = " ".join(f"--{name.replace('_', '-')}={shlex.quote(value)}" for name, value in asked.items())
        paragraph(f"For the cells: attackbase rate --evidence {flags}", "  ", indent=4)


def _print_remedies(assessment: Assessment, risk: Risk, attack: Attack) -> None:
    best = changes_for(assessment, risk)[:_TOP_CHANGES]
    if best:
        say(f"\nSingle changes that cut the score of risk {risk.rank} most")
    for cut, change in best:
        print_change(change, f"{-cut:.2f}", family=risk.family)
        if change.measured:
            paragraph(", ".join(vote.paper_id for vote in change.measured.papers), " " * 9)
    if attack.mitigations:
        say("\nMitigations")
    for mitigation in attack.mitigations:
        paragraph(mitigation.text + f" ({mitigation.atlas_id})" * bool(mitigation.atlas_id), "  - ")
    say("\nIn other catalogues")
    for key, ids in (("atlas", attack.atlas_ids), ("nist", attack.nist_ids), ("owasp", attack.owasp_ids)):
        if ids:
            paragraph(f"{assessment.provenance.editions[key]}: {', '.join(ids)}", "  ", indent=4)


def _print_others(variants: Sequence[Variant]) -> None:
    say("\nOther variants, which --explain takes too" if variants else "")
    for variant in variants:
        say(f"  {variant.score:5.2f}  {variant.attack.id}")


def _print_term(term: Term, sign: str = "") -> None:
    value, low, high = term.span
    spread = f" ({low:.3g}–{high:.3g})" if low < high else ""
    _print_step(sign + term.question, f"{term.answer} = {value:.3g}{spread}" + f", {term.note}" * bool(term.note))


def _print_step(name: str, text: str) -> None:
    paragraph(text, f"  {name:25}")


def _format_union(shares: Sequence[float], result: float) -> str:
    if len(shares) == 1:
        return f"{result:.3f}"
    return f"1 − {' × '.join(f'(1 − {share:.3f})' for share in shares)} = {result:.3f}"
