"""Shows an assessment's ranked list in 80 columns."""

from collections.abc import Sequence

from ...schemas.text import counted, percent
from ...schemas.vocabulary import Family
from ...scoring.risk.model import UNKNOWN
from ...scoring.risk.questionnaire import questions
from ...scoring.risk.results import Assessment, Change, ComparedEffect, Risk, RuledOut
from ...scoring.risk.scorer import RETRAINING
from .output import paragraph, say

_TOP_RISKS = 5
_TOP_CHANGES = 5
_TOP_QUESTIONS = 3
_SHORT_HASH = 12


def print_top_risks(assessment: Assessment) -> None:
    _print_heading(assessment)
    _print_risks(assessment, assessment.risks[:_TOP_RISKS], show_all=False)
    if any(risk.worst.uses_prior for risk in assessment.risks[:_TOP_RISKS]):
        say("'prior' marks a rate that is assumed, since no paper gives one.")
    if any(risk.worst.is_rate_borrowed for risk in assessment.risks[:_TOP_RISKS]):
        say("* marks a rate borrowed from papers whose attacker knows more or less.")


def print_assessment(assessment: Assessment, show_all: bool = False) -> None:
    _print_heading(assessment)
    if assessment.risks:
        _print_risks(assessment, assessment.risks, show_all)
        say()
        paragraph(
            "Scores run from 0 to 10. Range covers the spread between papers and your unknown answers. "
            "Rank is where the risk could stand if one answer is a step off."
        )
    else:
        say("\nThese answers rule out every attack in the catalogue.")
    _print_ruled_out(assessment, show_all)
    _print_changes(assessment, assessment.changes if show_all else assessment.changes[:_TOP_CHANGES])
    _print_open_questions(assessment, None if show_all else _TOP_QUESTIONS)
    say()
    for note in assessment.notes:
        paragraph(note)
    say("--explain 1 shows the working and what to do; --all lists everything.")


def _print_heading(assessment: Assessment) -> None:
    for profile in assessment.profiles:
        paragraph(f"Risks to {profile.system}, from {profile.threat_actor}", indent=2)
    print_what_if(assessment)


def print_what_if(assessment: Assessment) -> None:
    changed = [f"{name}={answer}" for name, answer in assessment.provenance.overrides.items()]
    if changed := changed + ["adversarial retraining"] * assessment.provenance.is_retrained:
        paragraph(", ".join(changed), "What if: ")


def _print_risks(assessment: Assessment, risks: Sequence[Risk], show_all: bool) -> None:
    is_what_if = assessment.baseline is not None
    say(f"\n  #  {'Risk':26} Score{'   Was' * is_what_if}  {'Range':8}  {'Rank':5}  Rate from")
    for risk in risks:
        was = f" {assessment.score_before(risk):5.2f}" * is_what_if
        spread, places = f"{risk.low:.1f}–{risk.high:.1f}", "–".join(map(str, dict.fromkeys(risk.rank_range)))
        start = f"{risk.rank:3}  {risk.attack.title:26} {risk.score:5.2f}{was}  {spread:8}  {places:5}  "
        paragraph(risk.worst.evidence_summary, start)
        if len(assessment.profiles) > 1:
            paragraph(f"in {risk.profile.label}", " " * 7)
        if show_all:
            for variant in risk.variants:
                paragraph(f"{variant.attack.id} ({variant.evidence_summary})", f"{variant.score:11.2f}  ")
        else:
            others = len(risk.variants) - 1
            paragraph(risk.attack.name + f" (+{counted(others, 'variant')})" * bool(others), " " * 7)


def _print_ruled_out(assessment: Assessment, show_all: bool) -> None:
    for profile in assessment.profiles:
        entries = [entry for entry in assessment.ruled_out if entry.profile is profile]
        if not entries:
            continue
        ranked = {risk.family for risk in assessment.risks if risk.profile is profile}
        families = dict.fromkeys(entry.attack.family for entry in entries if entry.attack.family not in ranked)
        where = f" in {profile.label}" * (len(assessment.profiles) > 1)
        whole = f", among them all of {', '.join(families)}" * bool(families)
        say()
        paragraph(f"Ruled out{where}: {counted(len(entries), 'attack')}{whole}.", indent=2)
        for entry in entries if show_all else ():
            print_reasons(entry)


def print_reasons(entry: RuledOut) -> None:
    say(f"  {entry.attack.id}")
    for reason in entry.reasons:
        paragraph(reason, " " * 6)


def _print_changes(assessment: Assessment, changes: Sequence[Change]) -> None:
    if changes:
        say("\nSingle changes that cut the sum of the scores most")
    for change in changes:
        print_change(change, f"{-change.share:+.1%}", len(assessment.profiles) > 1)


def print_change(change: Change, effect: str, names_profile: bool = False, family: Family | None = None) -> None:
    """With the fall in `family`'s score, or else in that of its main risk."""
    if change.question:
        is_assumed = change.profile.answers.get(change.question, UNKNOWN) == UNKNOWN
        how = f"--set {change.question}={change.after} ({'assumed' if is_assumed else 'now'} {change.before})"
    else:
        how = "--retrain" if change.defence == RETRAINING else f"defences: {change.defence}"
    family = family or change.main_family
    before, after = change.effects[family]
    paragraph(change.advice, f"{effect:>7}  ")
    paragraph(f"{how}{f' in {change.profile.label}' * names_profile}: {family} {before:.2f} → {after:.2f}", " " * 9)
    if isinstance(found := change.measured, ComparedEffect):
        paragraph(f"{found.summary}.", " " * 9)
    elif found:
        defended = f"{percent(found.defended)} against it ({counted(len(found.papers), 'paper')})"
        paragraph(f"In papers, success is {defended}, and {percent(found.undefended)} against no defence.", " " * 9)


def _print_open_questions(assessment: Assessment, top: int | None) -> None:
    if assessment.open_questions:
        say("\nUnknown answers that would change the ranking most")
    for entry in assessment.open_questions[:top]:
        where = f" in {entry.profile.label}" * (len(assessment.profiles) > 1)
        paragraph(questions()[entry.question].text, "  - ")
        paragraph(
            f"--set {entry.question}={entry.answer}{f' (assumed {entry.assumed})' * bool(entry.assumed)}{where}: "
            f"{entry.family} {entry.scores[0]:.2f} → {entry.scores[1]:.2f}"
            + f", and {entry.new_first} comes first"
            * bool(entry.new_first),
            " " * 4,
        )


def print_provenance(assessment: Assessment) -> None:
    made = assessment.provenance
    files = [f"{profile.file_name} ({(profile.sha256 or '')[:_SHORT_HASH]})" for profile in assessment.profiles]
    say()
    paragraph(
        f"Made by attackbase {made.attackbase_version} with the {made.formulas} formulas from {', '.join(files)}, "
        f"catalogue {made.catalogue_version} ({made.catalogue_sha256[:_SHORT_HASH]}; a reconstruction of FRAME's) "
        f"and the rates of {counted(made.n_papers, 'paper')} ({made.evidence_sha256[:_SHORT_HASH]})."
    )
