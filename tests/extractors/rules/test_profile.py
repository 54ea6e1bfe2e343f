from dataclasses import replace

import pytest
from attackbase.extractors.rules.profile import profile_paper
from prose import prose, results_table

EVASION = "Adversarial Examples for Teapot Classifiers", "We craft adversarial examples for an image classifier."


def records(document):
    return [f"{a.family} {a.knowledge} {a.domain} {a.mode}" for a in profile_paper(document).attacks]


@pytest.mark.parametrize(
    ("title", "abstract", "record"),
    [
        (*EVASION, "evasion white_box vision"),
        (
            "Adversarial Edge Walks Fool Models",
            "Our decision-based attack finds adversarial images with a small query budget.",
            "evasion black_box vision",
        ),
        (
            "Adversarial Text by Word Swaps",
            "Our synonym substitution attack yields adversarial examples for BERT.",
            "evasion black_box nlp",
        ),
        (
            "Poisoning Spam Filters",
            "Our attack raises the test error by gradient ascent.",
            "untargeted_poisoning white_box cyber",
        ),
        (
            "Poisoning Recommenders",
            "Our attack adds fake users to promote a target item.",
            "targeted_poisoning black_box recommender",
        ),
        ("A Backdoor in Speech Models", "Our attack poisons audio with a trigger.", "backdoor white_box speech"),
        (
            "A Backdoor for Images",
            "Our attacker can only poison data and has no control of training.",
            "backdoor black_box vision",
        ),
        (
            "Poisoning Federated Learning",
            "Our attack sends malicious updates past Krum on MNIST.",
            "model_poisoning white_box vision",
        ),
        (
            "Membership Inference on X-ray Images",
            "We attack models of patient images.",
            "membership_inference black_box healthcare",
        ),
        ("Attribute Inference on Loans", "We attack a credit scoring model.", "attribute_inference black_box finance"),
        ("Property Inference on GNNs", "We attack node classification.", "property_inference black_box graph"),
        (
            "Gradient Inversion of Faces",
            "Our attack recovers images from shared gradients.",
            "data_reconstruction white_box vision",
        ),
        ("Model Stealing over 5G", "We attack a modulation classifier.", "model_extraction black_box network"),
        ("Sponge Inputs for Video", "Our attack causes a slowdown.", "resource_latency white_box vision"),
        ("Jailbreaking Chatbots", "Our attack on LLMs needs no adversarial examples.", "jailbreak black_box nlp"),
        ("Prompt Injection by Calendar", "We attack LLM agents.", "prompt_injection black_box nlp"),
    ],
)
def test_each_family_with_its_knowledge_and_domain(title, abstract, record):
    assert records(prose(title, abstract)) == [f"{record} digital"]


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
    assert (profile.role, profile.attacks, profile.attack_for("PGD")) == ("not_relevant", (), None)


def test_a_defence_and_its_name():
    document = prose(
        "Defending Teapot Classifiers against Adversarial Examples",
        "We propose Steam Pressure Smoothing (SPS), a defence for convolutional neural networks (CNNs).",
        "SPS is quick.",
        "SPS is small.",
    )
    profile = profile_paper(document)
    assert (profile.role, profile.own_names) == ("defence", ("SPS",))


def test_a_closing_countermeasure_does_not_make_a_defence():
    document = prose(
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
    document = prose("Leaky Teapots", abstract, *["Our MIA succeeds."] * 5)
    assert records(document) == ["data_reconstruction white_box vision digital"]


def test_transferred_gradient_methods_are_black_box():
    table = results_table("Transfer rate (%).", ["VGG-16"], {"FGSM": ["20.5"], "PGD": ["31.5"]})
    document = prose("Transferable Adversarial Images", "We attack through a surrogate.", tables=[table])
    assert records(document) == ["evasion black_box vision digital"]
    assert profile_paper(document).attack_for("PGD").feedback == "transfer"


def test_physical_needs_a_deed():
    claims = ["Our physical attack works.", "We compare digital and physical attacks."] * 4
    assert records(prose(*EVASION, *claims)) == ["evasion white_box vision digital"]
    document = prose(*EVASION, *claims, "We printed each patch.", "We photographed it.")
    assert records(document) == ["evasion white_box vision digital", "evasion white_box vision physical"]
    assert profile_paper(document).attack_for("ResNet-50", "Success in the physical world").mode == "physical"


@pytest.mark.parametrize(
    ("contexts", "expected"),
    [
        (["VGG-16"], "white_box gradient vision"),
        (["Square attack"], "black_box score vision"),
        (["HopSkipJump"], "black_box decision vision"),
        (["PGD", "Transferability"], "black_box transfer vision"),
        (["White-box", "Black-box results"], "white_box gradient vision"),
        (["LibriSpeech / PGD", "White-box and black-box results"], "white_box gradient speech"),
        (["Square attack", "* indicates white-box attacks"], "black_box score vision"),
    ],
)
def test_the_nearest_context_sets_each_field(contexts, expected):
    rows = {"PGD": ["91.5", "80.5"], "Square attack": ["71.5", "60.5"]}
    table = results_table("White-box and black-box success (%).", ["CIFAR-10", "LibriSpeech"], rows)
    document = prose(*EVASION, *["We run white-box and black-box attacks on images."] * 4, tables=[table])
    attack = profile_paper(document).attack_for(*contexts)
    assert f"{attack.knowledge} {attack.feedback} {attack.domain}" == expected


def test_only_rows_that_name_the_papers_attack_are_its_own():
    profile = profile_paper(prose("Spout: Adversarial Examples", "We attack images with Spout.", "Spout is quick."))
    assert [(a.method, a.is_own) for a in map(profile.attack_for, ["Ours", "Spout", "PGD", "VGG-16"])] == [
        ("Spout", True),
        ("Spout", True),
        (None, False),
        (None, None),
    ]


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


def test_an_attack_on_defences_meets_defended_models():
    abstract = "We craft adversarial examples for image classifiers. We also discuss a countermeasure."
    profile = profile_paper(prose("Circumventing Teapot Defenses with Adversarial Examples", abstract))
    assert (profile.role, profile.usual_defence) == ("attack", "other")
    assert profile_paper(prose(*EVASION)).usual_defence == "none"


def test_a_white_box_that_the_paper_sets_itself_against_makes_no_record():
    abstract = "Existing attacks need white-box access."
    results = ["Unlike white-box attacks, we craft adversarial examples for images from labels."] * 2
    document = prose("Black-Box Adversarial Examples for Teapot Images", abstract, *results)
    assert records(document) == ["evasion black_box vision digital"]
