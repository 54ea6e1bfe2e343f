import pytest
from attackbase.extractors.expand import expand
from attackbase.extractors.rules import read
from attackbase.extractors.rules.profile import Paper
from prose import prose, results_table

TITLE = "TeaFool: Adversarial Examples for Image Classifiers"
ABSTRACT = "We propose TeaFool, a novel attack that crafts adversarial examples for image classifiers."
SETUP = (
    "We conduct our experiments on the CIFAR-10 dataset.",
    "Unless stated otherwise, we use ResNet-18 as the target model.",
    "We also attack the VGG-16 model.",
    "We bound the ℓ∞ perturbation by ϵ = 8/255.",
    "We compare our TeaFool with the FGSM and PGD attacks.",
    "Table 1 shows that TeaFool outperforms the baselines on CIFAR-10.",
    "TeaFool achieves the highest attack success rate.",
)


def conditions(caption, columns, rows, *fields):
    document = prose(TITLE, ABSTRACT, *SETUP, tables=[results_table(caption, columns, rows)])
    found = expand(read(document), document).measurements
    return {row["printed"]: tuple(row[field] for field in fields) for row in found}


def test_headers_name_the_method_and_model_and_ours_is_the_papers_own():
    rows = {"FGSM": ["41.5", "42.5"], "PGD": ["71.5", "72.5"], "Ours": ["91.5", "92.5"]}
    fields = "method", "target_model", "is_own", "standing"
    found = conditions("Comparison of attack success rates (%).", ["ResNet-18", "VGG-16"], rows, *fields)
    assert found["42.5"] == ("FGSM", "VGG-16", False, "main")
    assert found["91.5"] == ("TeaFool", "ResNet-18", True, "main")


def test_the_set_up_holds_where_the_table_is_silent():
    rows = {"FGSM": ["41.5"], "PGD": ["71.5"], "TeaFool": ["91.5"]}
    found = conditions("Attack success rates.", ["ASR (%)"], rows, "target_model", "dataset", "norm", "epsilon")
    assert found["71.5"] == ("ResNet-18", "CIFAR-10", "linf", pytest.approx(8 / 255, abs=1e-5))


def test_the_caption_and_headers_overrule_the_set_up():
    rows = {"FGSM": ["41.5", "52.5"], "PGD": ["71.5", "82.5"]}
    found = conditions("Attack success rates (%) on ImageNet.", ["ϵ = 2/255", "ϵ = 4/255"], rows, "dataset", "epsilon")
    assert found["82.5"] == ("ImageNet", pytest.approx(4 / 255, abs=1e-5))


@pytest.mark.parametrize(
    ("sentence", "term"),
    [
        ("We train on CIFAR 10 images.", "CIFAR 10"),
        ("RESULTS OF SI-NI-KETTLE ON TINY IMAGENET", "TINY IMAGENET"),
        ("We run the one-pixel attack.", "one-pixel attack"),
        ("The poisoning rate is set to 5%.", "5%"),
        ("We poison 0.5% of the images.", "0.5%"),
    ],
)
def test_names_and_amounts_are_found_whole(sentence, term):
    glossary = Paper(prose(TITLE, ABSTRACT, sentence)).glossary
    assert term in [each.spelling for each in glossary.terms_in(sentence)]
