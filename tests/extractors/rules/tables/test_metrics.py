import pytest
from printed_tables import rates, table


@pytest.mark.parametrize("clean", ["Clean", "No attack", "Natural", "Original", "Acc.", "Test accuracy", "ε = 0"])
def test_accuracy_is_set_against_the_clean_column(clean):
    grid = f"Model | {clean} | FGSM | PGD-20\nVGG-16 | 80.0 | 40.0 | 20.0"
    assert rates(table("Accuracy of the models.", grid)) == {"40.0": 0.5, "20.0": 0.75}


@pytest.mark.parametrize("clean", ["Clean", "Natural"])
def test_a_clean_column_among_attacks_needs_no_caption(clean):
    grid = f"Model | {clean} | FGSM | AA\nVGG-16 | 80.0 | 40.0 | 20.0"
    assert rates(table("Results on CIFAR-10.", grid)) == {"40.0": 0.5, "20.0": 0.75}


@pytest.mark.parametrize("clean", ["Clean", "None", "Baseline", "w/o attack", "0%"])
def test_each_group_has_its_own_clean_row(clean):
    grid = f"""Attack | Accuracy
        Cora > {clean} | 0.80
        Cora > Metattack | 0.60
        Citeseer > Metattack | 0.35
        Citeseer > {clean} | 0.70"""
    assert rates(table("Results.", grid), family="untargeted_poisoning") == {"0.60": 0.25, "0.35": 0.5}


def test_the_clean_value_is_of_the_same_measure():
    grid = "Model | Before > Acc | Before > F1 | After > Acc | After > F1\nLSTM | 80 | 60 | 40 | 15"
    assert rates(table("Effect of the attack.", grid)) == {"40": 0.5, "15": 0.75}


@pytest.mark.parametrize(("header", "cell"), [("Clean/Robust", "80.0/20.0"), ("Accuracy", "80.0 → 20.0")])
def test_the_clean_value_may_be_the_first_half_of_the_cell(header, cell):
    assert rates(table("Results under attack.", f"Model | {header}\nVGG-16 | {cell}")) == {"20.0": 0.75}


def test_a_clean_value_of_another_data_set_is_not_used():
    models = table("Clean accuracy on SVHN.", "Model | Accuracy\nVGG-16 | 80.0")
    attacked = table("Accuracy under attack on MNIST.", "Attack | VGG-16\nPGD | 20.0", "Table 2")
    assert rates(models, attacked) == {"20.0": 0.8}


def test_accuracy_after_the_attack_beside_its_success_rate():
    grid = "Attack | Orig. Acc | After-attack Acc | ASR | % Perturbed words\nTextFooler | 80.0 | 8.0 | 90.0 | 11.5"
    assert rates(table("Results.", grid), domain="nlp") == {"8.0": 0.9, "90.0": 0.9}


def test_a_drop_is_a_share_of_the_clean_value():
    grid = "Attack | Clean accuracy | Accuracy drop\nLabel flipping | 80.0 | −20.0"
    assert rates(table("Results.", grid), family="untargeted_poisoning") == {"-20.0": 0.25}


def test_error_under_attack_is_success():
    grid = "Rule | No attack | Sign flipping\nMean | 0.04 | 0.75"
    assert rates(table("Test error rates under attack.", grid), family="model_poisoning") == {"0.75": 0.75}


@pytest.mark.parametrize("control", ["No attack", "Benign", "Random noise", "Gaussian noise", "Vanilla"])
def test_a_control_gets_no_rate(control):
    assert rates(table("Results.", f"Method | ASR\n{control} | 2.5\nOurs | 90.5")) == {"90.5": 0.905}


def test_a_baseline_that_succeeds_is_an_attack():
    assert set(rates(table("Results.", "Method | ASR\nBaseline | 60.5\nClean-label | 70.5"))) == {"60.5", "70.5"}


@pytest.mark.parametrize(
    ("caption", "grid"),
    [
        ("Accuracy of our models.", "Model | Train | Test\nVGG-16 | 99.5 | 93.5"),
        ("Accuracy on clean images.", "Method | CIFAR-10\nOurs | 93.5"),
        ("Success rate without any attack.", "Prompt | GPT-4\nPlain | 3.5"),
        ("Data set statistics.", "Data set | Share (%)\nMNIST | 60.5"),
        ("Detection of adversarial examples (AUC).", "Detector | FGSM | PGD\nKernel density | 0.91 | 0.85"),
        ("Detection accuracy against three attacks.", "Method | FGSM | PGD\nOurs | 91.5 | 85.5"),
    ],
)
@pytest.mark.parametrize("role", ["attack", "defence"])
def test_a_table_that_reports_no_attack_gives_nothing(caption, grid, role):
    assert rates(table(caption, grid), role=role) == {}


def test_a_malware_detector_is_the_victim():
    grid = "Model | Original | MalGAN\nMalConv | 80.0 | 20.0"
    assert rates(table("Detection rate before and after the attack.", grid), domain="cyber") == {"20.0": 0.75}


def test_a_backdoored_models_accuracy_is_not_the_attacks():
    grid = "Attack | Acc | ASR\nNone | 94.5 | 1.5\nBadNets | 93.5 | 99.5"
    assert rates(table("Results under attack.", grid), family="backdoor") == {"99.5": 0.995}


def test_a_promoted_items_hit_rate_is_success():
    grid = "Attack | HR@10\nNone | 0.01\nBandwagon | 0.45"
    assert rates(table("Results.", grid), family="targeted_poisoning") == {"0.45": 0.45}


def test_membership_is_guessed_against_chance():
    grid = "Model | Train acc | Test acc | Attack acc | AUC | TPR@0.1%FPR\nVGG-16 | 99.0 | 71.0 | 75.0 | 0.80 | 4.5"
    assert rates(table("Results.", grid), family="membership_inference") == {"75.0": 0.5, "0.80": 0.6}


def test_the_undefended_row_of_a_membership_table_is_not_a_clean_value():
    grid = "Defense | AUC\nNone | 0.90\nMemGuard | 0.55"
    assert rates(table("Results.", grid), family="membership_inference") == {"0.90": 0.8, "0.55": 0.1}


def test_a_many_way_guess_is_not_set_against_a_coin():
    grid = "Attribute | Attack accuracy\nCity | 0.30\nJob | 0.60"
    assert rates(table("Results.", grid), family="attribute_inference") == {"0.30": 0.3, "0.60": 0.6}


@pytest.mark.parametrize(
    "grid",
    [
        "Attack | Victim accuracy | Clone accuracy | Agreement\nKnockoff | 80.0 | 60.0 | 85.0",
        "Attack | Accuracy | Fidelity\nVictim | 80.0 |\nKnockoff | 60.0 (0.75×) | 85.0",
    ],
)
def test_a_stolen_model_is_set_against_its_victim(grid):
    assert rates(table("Results.", grid), family="model_extraction") == {"60.0": 0.75, "85.0": 0.85}


def test_the_test_error_beside_errors_under_attack_is_clean():
    grid = "Model | Test error | Adv. error\nVGG-16 | 7.5 | 60.5"
    assert rates(table("Results under attack.", grid)) == {"60.5": 0.605}


def test_the_attack_models_accuracy_is_told_from_the_targets():
    grid = "Data | Target model > Acc | Attack model > Acc\nSVHN | 0.85 | 0.70"
    assert rates(table("Model accuracy.", grid), family="membership_inference") == {"0.70": 0.4}


def test_accuracy_that_a_slow_down_attack_costs():
    grid = "Input | Accuracy\nClean | 80.0\nDeepSloth | 20.0"
    assert rates(table("Results.", grid), family="resource_latency") == {"20.0": 0.75}


def test_the_line_up_of_victims_is_not_under_attack():
    assert not rates(table("Accuracy of the models used in our attacks.", "Model | Accuracy\nNet7 | 90.5"))


def test_a_lone_impossible_percentage_is_left_for_the_checks():
    assert rates(table("Results.", "Attack | ASR\nFGSM | 61.5\nPGD | 974\nBIM | 70.5"))["974"] == 9.74
    assert not rates(table("Results.", "Attack | ASR\nFGSM | 615\nPGD | 974\nBIM | 70.5"))
