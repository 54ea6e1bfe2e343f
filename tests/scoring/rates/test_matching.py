import random

import pytest
from attackbase.scoring.rates import Evidence, Filters, Question, estimate
from attackbase.scoring.rates.arithmetic import predictive_range
from attackbase.scoring.rates.levels import Ladder, default_ladder
from attackbase.scoring.rates.question import TRAITS
from hypothesis import given
from hypothesis import strategies as st
from rated_papers import USUAL, group, result

EVERYTHING = Question(**USUAL)
THREE_LEVELS = Ladder([["domain"], ["knowledge"]], [1, 0.5, 0.25], enough_papers=3)
WHITE_BOX_VISION = Question("evasion", knowledge="white_box", domain="vision")


def ask(*groups, question=EVERYTHING, ladder=None):
    return estimate(Evidence.of(groups), question, ladder)


def test_a_paper_with_200_cells_has_one_vote():
    answer = ask(group("big", *[0.99] * 200), *(group(f"p{number}", 0.5) for number in range(10)))
    assert answer.success_rate == pytest.approx(0.545, abs=0.001)
    assert (answer.n_papers, answer.n_measurements, answer.basis, answer.notes) == (11, 210, "exact", ())


def test_a_vote_is_the_median_of_measurements_not_of_medians():
    answer = ask(group("a", 0.1, 0.2, 0.3), group("a", 0.9, architecture="mlp"), question=WHITE_BOX_VISION)
    assert answer.success_rate == 0.25


def test_empty_batches_are_skipped():
    papers = group("a", 0.8, domain="nlp"), group("b", 0.6, knowledge="black_box")
    answer = ask(*papers, question=WHITE_BOX_VISION, ladder=THREE_LEVELS)
    assert answer.success_rate == pytest.approx(0.733, abs=0.001)
    assert [(batch.level, batch.relaxed) for batch in answer.batches] == [
        (1, ("domain",)),
        (2, ("knowledge", "domain")),
    ]
    assert answer.notes[0].startswith("Relaxed match: no paper fits exactly, so the estimate uses 2 papers")


@pytest.mark.parametrize(
    ("question", "other"),
    [(EVERYTHING, {"architecture": "mlp"}), (Question("evasion", knowledge="white_box"), {"knowledge": "black_box"})],
)
def test_exact_matches_stand_alone_only_with_three_papers(question, other):
    exact, near = [group(name, 0.1) for name in "abc"], group("near", 0.8, **other)
    for n_exact in (1, 2):
        answer = ask(*exact[:n_exact], near, question=question)
        assert answer.success_rate == pytest.approx(0.333, abs=0.001)
        assert (answer.n_papers, answer.basis, answer.match_level) == (n_exact + 1, "relaxed", 1)
    answer = ask(*exact, near, question=question)
    assert (answer.success_rate, answer.n_papers, answer.basis, answer.match_level) == (0.1, 3, "exact", 0)


def test_a_paper_votes_only_with_its_closest_measurements():
    answer = ask(group("a", 0.2), group("a", 0.9, 0.9, knowledge="black_box"))
    assert (answer.success_rate, answer.n_papers, answer.n_measurements, answer.basis) == (0.2, 1, 1, "exact")


def test_no_evidence_is_a_labelled_prior():
    answer = ask(group("a", 0.9, family="backdoor"), group("b", 0.9, mode="physical"), group("c", 0.9, defence="other"))
    assert (answer.success_rate, answer.low, answer.high, answer.n_papers) == (0.5, 0, 1, 0)
    assert (answer.is_prior, answer.match_level) == (True, None)
    assert "a prior, not evidence" in answer.notes[0]


def test_a_measured_zero_is_evidence():
    answer = ask(group("a", 0.0))
    assert (answer.success_rate, answer.is_prior) == (0, False)


def test_defended_results_answer_only_defended_questions():
    papers = group("a", 0.748), group("a", 0.3, defence="adversarial_training"), group("a", 0.1, defence="other")
    rates = [ask(*papers, question=Question("evasion", defence=paper.defence)).success_rate for paper in papers]
    assert rates == [0.748, 0.3, 0.1]


def test_the_answer_names_its_weak_points():
    notes = " ".join(ask(group("a", 0.5, n_ocr=1), group("b", 0.5, extractor="rules"), group("c", 0.5)).notes)
    for words in ("rests on 3", "OCR read numbers in 1 of the 3", "rules extractor read 1 of the 3"):
        assert words in notes


def test_the_shipped_levels_give_up_every_trait_once_with_falling_weights():
    ladder = default_ladder()
    assert sorted(trait for step in ladder.steps for trait in step) == sorted(TRAITS)
    assert list(ladder.weights) == sorted(set(ladder.weights), reverse=True)
    assert len(ladder.weights) == len(ladder.steps) + 1


def own(*rows, question=WHITE_BOX_VISION):
    return estimate(Evidence.of([group("a", 0.9)], rows, Filters(system="gate")), question)


def test_own_rows_are_preferred_whatever_they_say_of_the_system():
    answer = own(*(result(rate, domain="other") for rate in (0.1, 0.2, 0.6)), result(1.0, knowledge="unstated"))
    assert (answer.success_rate, answer.low, answer.high, answer.n_papers, answer.basis) == (0.2, 0.1, 0.6, 0, "own")
    assert answer.literature.success_rate == 0.9


def test_own_rows_of_unstated_knowledge_are_used_with_a_warning():
    answer = own(result(0.3, knowledge="unstated"))
    assert answer.success_rate == 0.3
    assert "do not state the attacker's knowledge" in answer.notes[1]


@pytest.mark.parametrize(
    "other", [{"knowledge": "black_box"}, {"family": "backdoor"}, {"mode": "physical"}, {"defence": "other"}]
)
def test_own_rows_of_another_attack_leave_the_answer_to_the_papers(other):
    answer = own(result(0.1, **other))
    assert (answer.success_rate, answer.own_rows) == (0.9, ())
    assert answer.notes[0].startswith("No own measurement of 'gate'")


CHOICES = {"knowledge": ["white_box", "black_box"], "domain": ["vision", "nlp"], "architecture": ["cnn", None]}
traits = st.fixed_dictionaries({name: st.sampled_from(values) for name, values in CHOICES.items()})
rates = st.lists(st.floats(0, 1), min_size=1, max_size=4)
groups = st.lists(
    st.builds(lambda name, r, t: group(name, *r, **t), st.sampled_from("abcdefgh"), rates, traits), min_size=1
)
questions = traits.map(lambda asked: Question("evasion", **asked))


@given(groups, questions)
def test_each_paper_votes_once_and_the_rate_lies_among_the_votes_and_in_its_range(papers, question):
    answer = ask(*papers, question=question)
    votes = [vote.success_rate for vote in answer.votes]
    assert len({vote.paper_id for vote in answer.votes}) == answer.n_papers > 0
    assert min(votes) <= answer.success_rate <= max(votes)
    assert 0 <= answer.low <= answer.success_rate <= answer.high <= 1


@given(groups, questions, st.randoms())
def test_order_repeated_cells_and_other_pools_change_nothing(papers, question, chance):
    changed = [paper._replace(rates=paper.rates * 3) for paper in papers]
    changed += [group("a", 1.0, family="backdoor"), group("x", 1.0, mode="physical"), group("y", 0.0, defence="other")]
    chance.shuffle(changed)
    before, after = ask(*papers, question=question), ask(*changed, question=question)
    assert (after.success_rate, after.low, after.high) == (before.success_rate, before.low, before.high)


@given(groups, questions)
def test_a_higher_measurement_never_lowers_the_rate(papers, question):
    raised = [papers[0]._replace(rates=(1.0, *papers[0].rates[1:])), *papers[1:]]
    assert ask(*raised, question=question).success_rate >= ask(*papers, question=question).success_rate


def test_few_papers_give_a_wide_range_even_when_they_agree():
    assert predictive_range([0.9], [1]) == pytest.approx((0.18, 0.98))
    assert predictive_range([0.9, 0.9], [1, 1]) == pytest.approx((0.27, 0.97))
    assert predictive_range([0.9] * 20, [1] * 20) == pytest.approx((0.9, 0.9))


@pytest.mark.parametrize("n_papers", [1, 2, 9, 40])
def test_the_range_holds_about_80_percent_of_new_draws(n_papers):
    chance, held, trials = random.Random(n_papers), 0, 2000
    for _ in range(trials):
        new, *seen = (chance.betavariate(1.5, 1) for _ in range(n_papers + 1))
        low, high = predictive_range(seen, [1] * n_papers)
        held += low <= new <= high
    assert 0.72 <= held / trials <= 0.88
