import pytest
from attackbase.extractors.rules.overview import Overview
from attackbase.extractors.rules.profile import Paper
from attackbase.extractors.training.records import RecordCourse
from attackbase.schemas.vocabulary import Role
from prose import prose

FAMILIES = {"kettle": "evasion", "saucer": "backdoor"}


@pytest.fixture(scope="module")
def guesser():
    course = RecordCourse()
    for letter in "abcdefgh":
        for word, family in FAMILIES.items():
            row = {"family": family, "knowledge": "unstated", "domain": "vision", "mode": "digital"}
            paper = Paper(prose(f"The {word} Attack", f"We attack a {word} with zz{letter}."))
            course.add(paper, Role.ATTACK, [row | {"application": None}])
    return course.finish(seed=0)["guess"]


@pytest.mark.parametrize("word", FAMILIES)
def test_a_word_that_no_cue_knows_is_learned(guesser, word):
    evidence = Paper(prose(f"Another {word} Attack", f"We attack a {word}.")).evidence
    [guess] = guesser.predict([Overview(evidence, []).guess_example(evidence)])
    assert max(FAMILIES.values(), key=lambda family: guess[f"family={family}"]) == FAMILIES[word]
    assert guess["open"] == 0.5  # no paper stated its knowledge


def test_a_word_of_few_papers_is_not_stored(guesser):
    assert "word:kettle" in guesser.vocabulary
    assert not [name for name in guesser.vocabulary if "zz" in name]
