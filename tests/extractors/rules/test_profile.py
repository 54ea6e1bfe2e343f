from dataclasses import replace

import pytest
from attackbase.extractors.rules.profile import profile_paper
from prose import prose, results_table

EVASION = "Adversarial Examples for Teapot Classifiers", "We craft adversarial examples for an image classifier."


def sure_attacks(document):
    profile = profile_paper(document)
    return profile.attacks[: profile.n_sure]


def records(document):
    return [f"{a.family} {a.knowledge} {a.domain} {a.mode}" for a in profile_paper(document).attacks]


def study(title, abstract, *results, **parts):
    """A paper with results, whose experiments take up what its abstract says."""
    table = results_table(
        "Attack success rate (%).", ["Small", "Large"], {"Baseline": ["61.5", "50.5"], "Ours": ["91.5", "80.5"]}
    )
    return prose(
        title, abstract, abstract, "Table 1 shows the results of our attack.", *results, tables=[table], **parts
    )


@pytest.mark.parametrize(
    ("title", "abstract", "family", "domain"),
    [
        (*EVASION, "evasion", "vision"),
        ("Adversarial Text by Word Swaps", "Our synonym substitution attack fools BERT.", "evasion", "nlp"),
        (
            "Poisoning Spam Filters",
            "Our indiscriminate poisoning raises the test error.",
            "untargeted_poisoning",
            "cyber",
        ),
        ("Poisoning Recommenders", "We add fake users to promote a target item.", "targeted_poisoning", "recommender"),
        ("A Backdoor in Speech Models", "Our attack poisons audio with a trigger.", "backdoor", "speech"),
        ("Poisoning Federated Learning", "We send malicious updates past Krum on MNIST.", "model_poisoning", "vision"),
        (
            "Membership Inference on Health Records",
            "We attack models of patients.",
            "membership_inference",
            "healthcare",
        ),
        ("Attribute Inference on Loans", "We attack a credit scoring model.", "attribute_inference", "finance"),
        ("Property Inference on GNNs", "We attack node classification.", "property_inference", "graph"),
        ("Gradient Inversion of Faces", "We recover images from shared gradients.", "data_reconstruction", "vision"),
        ("Model Stealing over 5G", "We attack a modulation classifier.", "model_extraction", "network"),
        ("Sponge Inputs for Video", "Our attack causes a slowdown.", "resource_latency", "vision"),
        ("Jailbreaking Chatbots", "Our prompts make LLMs answer harmful requests.", "jailbreak", "nlp"),
        ("Prompt Injection by Calendar", "We attack LLM agents.", "prompt_injection", "nlp"),
    ],
)
def test_each_family_with_its_domain(title, abstract, family, domain):
    assert {(a.family, a.domain) for a in sure_attacks(study(title, abstract))} == {(family, domain)}


@pytest.mark.parametrize(
    ("title", "abstract", "knowledge"),
    [
        (EVASION[0], "We craft adversarial images with PGD, from the model's gradients.", "white_box"),
        (EVASION[0], "Our decision-based attack finds adversarial images with a small query budget.", "black_box"),
        ("A Backdoor for Images", "Our attacker can only poison data and has no control of training.", "black_box"),
        ("A Backdoor for Images", "Our attacker has full control of the training process.", "white_box"),
    ],
)
def test_knowledge_follows_from_the_method(title, abstract, knowledge):
    assert profile_paper(study(title, abstract)).attacks[0].knowledge == knowledge


@pytest.mark.parametrize(
    "document",
    [
        prose("Sharper Teapots with Generative Adversarial Networks", "We train a GAN with an adversarial loss."),
        prose(
            "Cache Poisoning in Resolvers", "Our attack forges DNS replies.", routine=["We measured the attack."] * 5
        ),
        prose("Finding Malware with Deep Learning", "Malware tries to evade scanners, so we train a detector."),
        prose(
            "A Survey of Backdoor Attacks",
            "We review backdoor attacks on neural networks.",
            routine=["We compare the attacks.", "We observe a trend.", "We find gaps.", "We use a taxonomy."],
        ),
        prose(
            *EVASION,
            routine=["We set the attack radius.", "We use a lemma.", "We observe a bound.", "We find a limit."],
        ),
        replace(prose(*EVASION), n_pages=30),
    ],
    ids=["GAN", "no learning", "learning for security", "survey", "theory", "slides"],
)
def test_papers_without_attack_experiments_are_not_relevant(document):
    profile = profile_paper(document)
    assert (profile.role, profile.attacks) == ("not_relevant", ())


def test_a_paper_that_proposes_a_defence_is_a_defence():
    abstract = "We propose a defence that makes image classifiers robust to adversarial examples."
    table = results_table("Robust accuracy (%).", ["PGD"], {"No defence": ["1.5"], "Our defence": ["51.5"]})
    results = ["Table 1 shows that our defence resists adaptive attacks on CIFAR-10."] * 5
    document = prose("Defending Teapot Classifiers against Adversarial Examples", abstract, *results, tables=[table])
    assert profile_paper(document).role == "defence"


def test_a_closing_countermeasure_does_not_make_a_defence():
    document = study(
        "Spout Evasion", "We propose a new attack that crafts adversarial examples, and discuss a defence."
    )
    assert profile_paper(document).role == "attack"


def test_cited_work_makes_no_record():
    related = ["Black-box backdoor attacks on speech are common [1]."] * 20
    cited = ["Doe et al. ran black-box membership inference on LibriSpeech."] * 20
    table = results_table("Success rate (%).", ["VGG-16"], {"PGD": ["91.5"]})
    assert records(prose(*EVASION, *cited, related=related, tables=[table])) == ["evasion white_box vision digital"]


def test_an_abbreviation_means_what_the_paper_says():
    abstract = "We study model inversion attacks (MIAs) on face images."
    document = study("Leaky Teapots", abstract, *["Our MIA succeeds."] * 5)
    assert {attack.family for attack in profile_paper(document).attacks} == {"data_reconstruction"}


def test_transferred_gradient_methods_are_black_box():
    table = results_table("Transfer rate (%).", ["VGG-16"], {"FGSM": ["20.5"], "PGD": ["31.5"]})
    document = prose("Transferable Adversarial Images", "We attack through a surrogate.", tables=[table])
    assert ("black_box", "transfer") in [(a.knowledge, a.feedback) for a in profile_paper(document).attacks]


def test_a_printed_attack_is_physical():
    deeds = ["Our physical attack works.", "We printed each patch.", "We photographed it."] * 3
    assert "evasion white_box vision physical" in records(study(*EVASION, *deeds))
    assert {attack.mode for attack in profile_paper(study(*EVASION)).attacks} == {"digital"}


def test_further_attributes_are_stated_or_unset():
    stated = [
        "We run untargeted attacks on a ResNet with ε = 8/255.",
        "Our untargeted attack on the CNN has a query budget of 5,000.",
    ]
    attack = profile_paper(prose(*EVASION, *stated)).attacks[0]
    assert (attack.task, attack.data_type, attack.architecture) == ("classification", "image", "cnn")
    assert (attack.is_targeted, attack.perturbation_budget, attack.query_budget) == (False, "8/255", "5,000")
    assert (attack.is_clean_label, attack.capability, attack.adversary_role) == (None, None, None)
    assert profile_paper(prose(*EVASION, *stated, "We also try ε = 4/255.")).attacks[0].perturbation_budget is None


def test_a_white_box_that_the_paper_sets_itself_against_makes_no_record():
    abstract = "Existing attacks need white-box access."
    results = ["Unlike white-box attacks, we craft adversarial examples for images from labels."] * 2
    document = study("Black-Box Adversarial Examples for Teapot Images", abstract, *results)
    assert [attack.knowledge for attack in sure_attacks(document)] == ["black_box"]
