import pytest
from attackbase.extractors.rules.candidates import candidates_in
from attackbase.extractors.rules.profile import Paper, Profile
from attackbase.extractors.rules.settled import Settled
from attackbase.schemas.document import Citation, Document, Fragment, Section, SectionKind, Sentence
from attackbase.schemas.reading import Attack
from attackbase.schemas.vocabulary import Role
from printed_tables import rates, table


def settled(grid=None, text=None):
    """The printed numbers that can have no rate, and the scales of the others."""
    sentences = (Sentence(text, Section("Results", SectionKind.RESULTS), 0, (Fragment(0, 1),)),) if text else ()
    document = Document(Citation(), 1, sentences, (table("Success rates.", grid),) if grid else ())
    profile = Profile(Role.ATTACK, (Attack(family="evasion", knowledge="white_box", domain="vision"),))
    found = Settled(candidates_in(Paper(document), profile))
    scales = {each.number.printed: scale for each, scale in found.scales.items() if each not in found.no_rates}
    return {each.number.printed for each in found.no_rates}, scales


@pytest.mark.parametrize(
    ("grid", "no_rates"),
    [
        ("Attack | Steps | VGG-16\nPGD | 40 | 81.5", {"40"}),
        ("Attack | Steps | Steps\nPGD | 40 | 81.5", set()),
        ("Attack | ε = 8 | L2\nPGD | 40 | 81.5", set()),
        ("Attack | VGG-16 | ViT\nFGSM | 45 | 900\nPGD | 64 | 80", {"900", "80"}),
        ("Attack | ASR\nFGSM | 61.5\nPGD | +4.5", {"4.5"}),
        ("Attack | Accuracy\nKnockoff | 60.0 (0.75×)", {"0.75"}),
        ("Attack | ASR\nFGSM | 7/10\nPGD | 9/10", {"10"}),
        ("Attack | ASR\nFGSM | 18/20 (90%)", {"18", "20"}),
        ("Attack | ASR\nFGSM | 40/75\nPGD | 60/95", set()),
    ],
)
def test_cells_that_are_no_rates(grid, no_rates):
    assert settled(grid)[0] == no_rates


def test_a_budget_in_a_sentence_is_no_rate():
    assert settled(text="It reaches a 91.5% success rate while changing only 2% of the pixels.")[0] == {"2"}


def test_scales():
    assert settled("Attack | ASR\nFGSM | 7/10\nPGD | 9/10")[1] == {"7": "count", "9": "count"}
    assert settled("Attack | ASR\nFGSM | 0.9\nPGD | 64.0")[1] == {"0.9": "percent", "64.0": "percent"}
    assert settled("Attack | ASR\nFGSM | 0.9\nPGD | 0.64")[1] == {}


@pytest.mark.parametrize("other", ["+19.7%", "7/10"])
def test_a_gain_or_a_count_does_not_turn_fractions_into_percentages(other):
    assert "0.61" not in settled(f"Attack | VGG > ASR | ViT > ASR\nPGD | 0.61 | {other}")[1]


@pytest.mark.parametrize(
    ("caption", "grid", "expected"),
    [
        ("Results.", "Attack | ASR\nFGSM | 1/10\nPGD | 9/10", {"1/10": 0.1, "9/10": 0.9}),
        ("Attack success rate.", "Attack | VGG-16\nFGSM | 37/50\nPGD | 49/50", {"37/50": 0.74, "49/50": 0.98}),
        ("Accuracy under attack.", "Attack | Accuracy\nNo attack | 16/20\nPGD | 4/20", {"4/20": 0.75}),
    ],
)
def test_counts_become_rates(caption, grid, expected):
    assert rates(table(caption, grid)) == expected
