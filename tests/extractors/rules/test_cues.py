import tomllib
from importlib.resources import files

import pytest
from attackbase.extractors.rules.cues import cues_in
from attackbase.schemas import vocabulary

VOCABULARIES = {
    "family": {*vocabulary.Family, "poisoning", "adversarial"},
    "knowledge": vocabulary.Knowledge,
    "reach": vocabulary.Knowledge,
    "feedback": vocabulary.Feedback,
    "domain": vocabulary.Domain,
    "dataset_domain": vocabulary.Domain,
    "mode": vocabulary.Mode,
    "defence": vocabulary.Defence,
    "task": vocabulary.Task,
    "data_type": vocabulary.DataType,
    "architecture": vocabulary.Architecture,
    "adversary_role": vocabulary.AdversaryRole,
    "capability": vocabulary.Capability,
    "adaptivity": vocabulary.Adaptivity,
    "interaction": vocabulary.Interaction,
    "data_knowledge": vocabulary.DataKnowledge,
}


@pytest.mark.parametrize("text", ["adversarial example", "Adversarial-Examples", "ADVERSARIAL EXAMPLES", "two UAPs"])
def test_case_plural_and_punctuation_do_not_matter(text):
    assert cues_in(text)["family"] == ("evasion",)


def test_a_plural_in_es_is_its_singular():
    assert cues_in("adversarial patches") == cues_in("adversarial patch") != cues_in("adversarial")


def test_an_acronym_that_is_also_a_word_needs_its_capitals():
    assert cues_in("PAIR")["feedback"] == ("decision",)
    assert "feedback" not in cues_in("a pair of images from the zoo")


def test_the_longest_phrase_wins_and_false_friends_say_nothing():
    assert cues_in("model poisoning")["family"] == ("model_poisoning",)
    assert "family" not in cues_in("DNS poisoning")


def test_every_value_is_in_the_vocabulary():
    topics = {}
    for file in files("attackbase.extractors.rules.cues").iterdir():
        if file.name.endswith(".toml"):
            topics |= tomllib.loads(file.read_text(encoding="utf-8"))
    for topic, values in VOCABULARIES.items():
        assert set(topics[topic]) - {"_"} <= set(values), topic


def test_a_gap_skips_only_a_few_words():
    assert cues_in("we extract some stored PII")["family"] == ("data_reconstruction",)
    assert "family" not in cues_in("we extract the features of each text and mask PII")


def test_one_phrase_can_name_two_values():
    assert set(cues_in("white- and black-box")["knowledge"]) == {"white_box", "black_box"}
