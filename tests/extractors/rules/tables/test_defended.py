import pytest
from printed_tables import defended, measurements, table


@pytest.mark.parametrize("plain", ["Standard", "No defense", "Vanilla", "Baseline", "ResNet-18"])
def test_rows_of_defences_beside_the_plain_model(plain):
    grid = f"Method | Clean | PGD\n{plain} | 95.0 | 0.5\nTRADES | 84.0 | 52.5\nMoat | 85.0 | 54.5\nOurs | 86.0 | 56.5"
    found = defended(table("Accuracy on CIFAR-10.", grid), role="defence")
    assert found == {"0.5": False, "52.5": True, "54.5": True, "56.5": True}


def test_adversarial_training_is_told_from_other_defences():
    found = measurements(table("Results.", "Defense | ASR\nNone | 99.5\nAdv. training | 40.5\nJPEG | 70.5"))
    assert [row["defence"] for row in found.values()] == ["none", "adversarial_training", "other"]


def test_unknown_aggregation_rules_beside_the_plain_average():
    grid = "Attack | FedAvg | Krum | Sieve\nOurs | 99.5 | 40.5 | 30.5"
    assert defended(table("Attack success rate.", grid)) == {"99.5": False, "40.5": True, "30.5": True}


def test_before_and_after_a_defence():
    grid = "Attack | Before > ASR | After > ASR\nBadNets | 99.5 | 4.5"
    found = defended(table("Results of fine-pruning.", grid), family="backdoor")
    assert found == {"99.5": False, "4.5": True}


def test_robust_beside_clean_is_an_accuracy_and_no_defence():
    grid = "Model | Clean | Robust\nVGG-16 | 90.0 | 4.5"
    assert defended(table("Accuracy under the PGD attack.", grid)) == {"4.5": False}


def test_the_caption_defends_the_whole_table():
    grid = "Attack | VGG-16\nPGD | 30.5"
    assert defended(table("Success rate against adversarially trained models.", grid)) == {"30.5": True}
    assert defended(table("Success rate.", grid)) == {"30.5": False}


def test_an_attacks_ablation_is_not_a_list_of_defences():
    grid = "Variant | ASR\nBaseline | 60.5\n+ momentum | 70.5"
    assert defended(table("Ablation.", grid)) == {"60.5": False, "70.5": False}


def test_the_text_may_introduce_a_defence():
    results = table("Success rates.", "Target | Ours\nNet7 | 95.5\nSieve | 35.5")
    assert defended(results) == {"95.5": False, "35.5": False}
    assert defended(results, text=["We also try defenses such as Sieve and Moat."]) == {"95.5": False, "35.5": True}


@pytest.mark.parametrize(
    "header", ["Defenses > None | Defenses > Sieve", "JPEG > Before | JPEG > After", "Mean | Krum"]
)
def test_the_undefended_column_under_a_header_of_defences(header):
    assert defended(table("Success rates.", f"Attack | {header}\nPGD | 95.5 | 35.5")) == {"95.5": False, "35.5": True}


def test_a_column_of_means_is_not_the_plain_aggregation_rule():
    grid = "Defense | Task1 | Mean\nNone | 95.5 | 94.5\nSieve | 35.5 | 34.5"
    found = defended(table("Success rates against defenses.", grid))
    assert found == {"95.5": False, "35.5": True, "94.5": False, "34.5": True}


def test_the_first_of_each_group_is_what_a_defence_is_compared_with():
    grid = "Method | ASR\nMNIST > Net7 | 95.5\nMNIST > Ours | 5.5\nSVHN > Net7 | 96.5\nSVHN > Ours | 6.5"
    found = defended(table("Results.", grid), role="defence")
    assert found == {"95.5": False, "5.5": True, "96.5": False, "6.5": True}


def test_an_unknown_first_row_that_holds_up_is_a_defence_too():
    grid = "Method | ASR\nSieve | 7.5\nOurs | 5.5"
    assert defended(table("Results.", grid), role="defence") == {"7.5": True, "5.5": True}


def test_unknown_names_among_mostly_defences_are_defences():
    grid = "Attack | HGD | Sieve | NRP\nMI-FGSM | 20.5 | 30.5 | 10.5"
    assert all(defended(table("Success rates.", grid)).values())


def test_an_attack_names_the_training_where_the_other_axis_lists_attacks():
    grid = "Method | Clean | PGD\nStandard | 95.0 | 0.5\nFGSM | 85.0 | 40.5"
    assert defended(table("Accuracy.", grid), role="defence") == {"0.5": False, "40.5": True}
