import pytest
from attackbase.schemas.vocabulary import Defence, Family, Feedback, Knowledge, Mode
from attackbase.scoring.rates import Evidence
from attackbase.scoring.risk.catalogue import attacks
from attackbase.scoring.risk.model import UNKNOWN, Formulas, Profile
from attackbase.scoring.risk.questionnaire import questions
from attackbase.scoring.risk.scorer import Scorer
from hypothesis import given, settings
from hypothesis import strategies as st
from risk_cases import GRADED, assessed, paper

SLACK = 1e-8
# Hypothesis favours first options, which rule nearly everything out. A seeded generator draws evenly.
RANDOM = st.randoms(use_true_random=True)


def draw_answers(random):
    return {name: random.choice([*(o.id for o in q.options), UNKNOWN]) for name, q in questions().items()}


def draw_papers(random):
    kinds = (Family, Mode, Defence, Knowledge, Feedback)
    return [paper(f"p{n}", random.random(), *(random.choice(list(kind)) for kind in kinds)) for n in range(150)]


def scored(answers, papers, is_retrained=False, among=None, formulas=Formulas.CORRECTED):
    scorer = Scorer(Profile("S", "T", answers), Evidence.of(papers), among or attacks(), formulas)
    found, ruled_out = scorer.results(is_retrained)
    zeros = {entry.attack.id: (0, 0, 0) for entry in ruled_out}
    return zeros | {variant.attack.id: (variant.low, variant.score, variant.high) for variant in found}


def never_exceeds(lesser, greater):
    return all(a <= b + SLACK for name in lesser for a, b in zip(lesser[name], greater[name], strict=True))


@given(RANDOM, st.booleans(), st.sampled_from(Formulas))
def test_scores_lie_in_their_range_and_in_0_to_10(random, is_retrained, formulas):
    scores = scored(draw_answers(random), draw_papers(random), is_retrained, formulas=formulas)
    assert len(scores) == len(attacks())
    assert all(0 <= low <= score <= high <= 10 for low, score, high in scores.values())


@pytest.mark.parametrize("name", GRADED)
@settings(max_examples=4)
@given(random=RANDOM, is_retrained=st.booleans())
def test_a_safer_answer_raises_nothing_and_unknown_spans_all_answers(name, random, is_retrained):
    answers, papers = draw_answers(random), draw_papers(random)
    steps = [scored(answers | {name: option.id}, papers, is_retrained) for option in GRADED[name].options]
    assert all(map(never_exceeds, steps, steps[1:]))
    for attack, (low, _, high) in scored(answers | {name: UNKNOWN}, papers, is_retrained).items():
        assert (low, high) == pytest.approx((steps[0][attack][0], steps[-1][attack][2]))


@given(RANDOM)
def test_retraining_raises_nothing(random):
    answers, papers = draw_answers(random), draw_papers(random)
    assert never_exceeds(scored(answers, papers, True), scored(answers, papers))


@given(RANDOM)
def test_adding_attacks_changes_no_other(random):
    answers, papers = draw_answers(random), draw_papers(random)
    assert scored(answers, papers, among=random.sample(attacks(), 20)).items() <= scored(answers, papers).items()


@settings(max_examples=8)
@given(RANDOM, st.sampled_from(Formulas))
def test_a_listed_change_does_what_it_promises(random, formulas):
    profile, papers = Profile("S", "T", draw_answers(random)), draw_papers(random)
    result = assessed(profile, papers, formulas=formulas)
    assert all(risk.rank_range[0] <= risk.rank <= risk.rank_range[1] for risk in result.risks)
    assert [risk.score for risk in result.risks] == sorted((risk.score for risk in result.risks), reverse=True)
    for change in result.changes[:1]:
        what_if = {"overrides": {change.question: change.after}} if change.question else {"retrain": True}
        after = assessed(profile, papers, formulas=formulas, **what_if)
        assert sum(r.score for r in result.risks) - sum(r.score for r in after.risks) == pytest.approx(change.cut)
