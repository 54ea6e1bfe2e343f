import csv
import tomllib
from importlib.resources import files

import pytest
from attackbase.sources.screening import Screen

SCREEN = Screen()


@pytest.mark.parametrize(
    ("title", "abstract"),
    [
        ("Quiet Stickers", "We craft adversarial patches for road signs."),
        ("Sleeping Weights", "A backdoor enters the neural network during fine-tuning."),
        ("Sour Apps", "Poisoned training data makes an Android malware classifier miss our samples."),
        ("Many Polite Turns", "We jailbreak aligned LLMs over a long conversation."),
        ("Read Me First", "Indirect prompt‑injection makes a coding agent send out its files."),
        ("Not Forgotten", "Our attack recovers what unlearning removed from a diffusion model."),
        ("Washed Out", "An attacker can strip the watermark from a language model's text."),
        ("Painting Pests", "Generative adversarial networks give us adversarial examples."),
        ("Backdoor Attacks on Crowd Counting", None),
        ("Stealing Recurrent Neural Networks", None),
        ("Query-Efficient Black-Box Attacks by Coin Flips", ""),
    ],
)
def test_attacks_on_models_pass(title, abstract):
    assert SCREEN.reason_to_keep(title, abstract)


@pytest.mark.parametrize(
    ("title", "abstract"),
    [
        ("Backdoors in Router Firmware", "We find hard-coded passwords that attackers can use."),
        ("Finding Web Shells", "A random forest finds backdoors in PHP files."),
        ("Fair Captions", "Backdoor adjustment removes a confounder from the neural network."),
        ("A History of the iOS Jailbreak", "We review kernel exploits."),
        ("Jailbreaking the iPhone", None),
        ("DNS Cache Poisoning Attacks Revisited", None),
        ("Predicting Lead Poisoning", "A machine learning model finds children at risk from training data."),
        ("Sharper Faces", "A generative adversarial network with an adversarial loss is robust to blur."),
        ("Hardware Trojan Detection with Neural Networks", None),
        ("DDoS Attack Detection Using Machine Learning", None),
        ("Heart Attack Prediction by Deep Learning", None),
        ("Faster Transformers", "We prune a language model."),
    ],
)
def test_other_uses_of_the_words_do_not(title, abstract):
    assert SCREEN.reason_to_keep(title, abstract) is None


def test_what_the_user_searched_for_passes():
    screen = Screen([(("DNS", "BGP"), ("cache poisoning",))])
    assert screen.reason_to_keep("DNS Cache Poisoning Revisited", None)
    assert not screen.reason_to_keep("DNS at Scale", None)


@pytest.mark.parametrize(
    "forms",
    [("adversarial patch", "adversarial patches"), ("policy", "policies"), ("bias", "biases"), ("LLM", "LLMs")],
)
def test_a_users_phrase_matches_in_the_singular_and_the_plural(forms):
    for asked in forms:
        screen = Screen([((asked,),)])
        assert all(screen.is_own_topic(f"On {written} of moths", None) for written in forms)


def test_other_words_are_no_plurals():
    assert not Screen([(("DNS", "loss", "planes", "car"),)]).is_own_topic("DN plans in Los Angeles, who cares", None)


def test_rules_name_only_concepts_that_exist():
    data = tomllib.loads((files("attackbase.sources") / "screening.toml").read_text(encoding="utf-8"))
    named = {name.removeprefix("title.") for rule in data["rule"] for name in (*rule["all"], *rule.get("unless", ()))}
    assert named ^ data["concepts"].keys() == {"no_abstract"}


def test_recall_on_curated_lists(shared):
    def passed(name, wanted):
        with (shared / "lists" / name).open(encoding="utf-8", newline="") as file:
            rows = list(filter(wanted, csv.DictReader(file)))
        return sum(bool(SCREEN.reason_to_keep(row["title"], row["abstract"])) for row in rows) / len(rows)

    assert passed("screening.csv", lambda row: row["label"] == "1") >= 0.97
    assert passed("screening.csv", lambda row: True) <= 0.20
    assert passed("threat_models.csv", lambda row: row["abstract"]) >= 0.97


def test_the_model_keeps_what_no_rule_names():
    paper = (
        "Sign-Gradient Queries Are All You Need",
        "Our attack finds transferable perturbations under a small query budget.",
    )
    assert SCREEN.verdict_by_rule(*paper) is None
    assert SCREEN.reason_to_keep(*paper)


def test_the_score_orders_papers_by_topic():
    attack = SCREEN.score("Backdoor Attacks on Crowd Counting", "We poison the training data of a neural network.")
    learning = SCREEN.score("Faster Transformers", "We prune a language model.")
    other = SCREEN.score("Fuzzing Kernel Drivers", "We find memory bugs in Linux.")
    assert 1 > attack > learning > other > 0
    assert 0 < SCREEN.score(None, None) < 0.5
