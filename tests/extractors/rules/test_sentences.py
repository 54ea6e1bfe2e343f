import pytest
from attackbase.extractors.expand import expand
from attackbase.extractors.rules import read
from prose import prose

EVASION = "Adversarial Examples for Teapot Classifiers", "We craft adversarial examples for an image classifier."
DEFENCE = "Defending against Backdoor Attacks", "We propose a defence for image classifiers."
MEMBERSHIP = "Membership Inference on Teapots", "We attack an image classifier."
EXTRACTION = "Model Stealing from Teapots", "We attack an image classifier."


def measured(document, *fields):
    rows = expand(read(document), document).measurements
    return [tuple(row[field] for field in fields) for row in rows if row["location"] == "text"]


@pytest.mark.parametrize(
    ("paper", "sentence", "rates"),
    [
        (EVASION, "The attack reaches a 91.5% success rate while changing 2% of the pixels.", [0.915]),
        (EVASION, "The fooling rates are 81, 72.5 and 63% on the three models.", [0.81, 0.725, 0.63]),
        (EVASION, "The attack lowers the accuracy from 80% to 20%.", [0.75]),
        (EVASION, "The attack raises the error rate from 2% to 45%.", [0.45]),
        (EVASION, "The attack causes a 40% drop in accuracy.", [0.4]),
        (MEMBERSHIP, "The attack accuracy is 0.75.", [0.5]),
        (EXTRACTION, "The copy has 93% agreement with the victim.", [0.93]),
        (EXTRACTION, "The stolen model reaches an accuracy of 70%.", [0.7]),
    ],
)
def test_stated_rates(paper, sentence, rates):
    assert measured(prose(*paper, sentence), "success_rate") == [(rate,) for rate in rates]


@pytest.mark.parametrize(
    "sentence",
    [
        "The victim reaches 95.5% accuracy.",
        "Our detector finds adversarial attacks with an accuracy of 97%.",
        "The detection rate under attack is 88%.",
        "We improve the success rate by 12.5%.",
        "Our success rate is 9% higher than that of PGD.",
        "Doe et al. reach a success rate of 99%.",
        "The success rate holds when we perturb 5% of the pixels.",
        "The success rate holds at a false positive rate of 1%.",
        "Random noise has a success rate of 3%.",
        "The transferability is better than that of PGD in 90% of the cases.",
    ],
)
def test_look_alikes_get_no_rate(sentence):
    assert measured(prose(*EVASION, sentence), "printed") == []


def test_related_work_gives_no_rate():
    assert measured(prose(*EVASION, related=["PGD has a success rate of 99%."]), "printed") == []


def test_a_defence_starts_from_the_undefended_rate():
    document = prose(*DEFENCE, "Our defence cuts the success rate from 98% to 3%.", "The success rate is then 7%.")
    assert measured(document, "printed", "defence") == [("98", "none"), ("3", "other")]


def test_names_are_canonical():
    document = prose(*EVASION, "On CIFAR10, PGD has a success rate of 88% against resnet50.")
    assert measured(document, "method", "target_model", "dataset") == [("PGD", "ResNet-50", "CIFAR-10")]
