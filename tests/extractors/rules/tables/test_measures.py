import pytest
from printed_tables import measurements, rates, table


@pytest.mark.parametrize(
    "header",
    ["ASR", "ASR (%) ↑", "Succ. Rate", "Succ%", "Fooling ratio", "Evasion rate", "ASR@10", "tASR", "Evaded (%)", "SR"],
)
def test_a_success_column_is_read_by_its_header(header):
    assert rates(table("Main results.", f"Method | {header}\nFGSM | 61.5")) == {"61.5": 0.615}


@pytest.mark.parametrize(
    "header",
    [
        *("Avg. queries", "#Queries", "Time (s)", "L2", "PSNR", "Perturbation rate", "Poisoning rate", "Sim."),
        *("TPR@1%FPR", "TPR at 0.1% FPR", "Defense success rate", "ΔASR", "ASR gain", "Clean Acc.", "WER", "ε"),
        *("Queries for success", "Certified accuracy", "Refusal rate", "Word error rate"),
    ],
)
def test_a_look_alike_beside_it_gets_no_rate(header):
    assert rates(table("Attack success.", f"Method | ASR | {header}\nFGSM | 61.5 | 12.5")) == {"61.5": 0.615}


def test_measures_in_rows():
    grid = "Metric | VGG-16 | ResNet-50\nSuccess rate | 80 | 70\nMean distortion | 2.5 | 3.5"
    assert rates(table("Results of the attack.", grid)) == {"80": 0.8, "70": 0.7}


def test_a_measure_named_only_in_the_caption():
    grid = "Attack | Steps | VGG-16 | ResNet-50\nPGD | 40 | 81.5 | 70.5"
    assert rates(table("The success rate on two models.", grid)) == {"81.5": 0.815, "70.5": 0.705}


def test_a_measure_named_only_where_the_text_refers_to_the_table():
    results = table("Results on two models.", "Attack | VGG-16 | ResNet-50\nPGD | 81.5 | 70.5", "TABLE IV")
    assert rates(results) == {}
    assert rates(results, text=["Table III lists the fooling rates."]) == {}
    assert rates(results, text=["Tables III and IV list the fooling rates."]) == {"81.5": 0.815, "70.5": 0.705}


@pytest.mark.parametrize("parameter", ["Poisoning rate", "Number of queries", "ε", "Patch size"])
def test_a_parameter_above_its_values_is_not_a_measure(parameter):
    grid = f"Attack | Clean Acc | {parameter} > 1 | {parameter} > 5\nBadNets | 93.5 | 40.5 | 90.5"
    assert rates(table("Attack success rate.", grid), family="backdoor") == {"40.5": 0.405, "90.5": 0.905}


def test_speech_recognition_is_not_a_success_rate():
    results = table("Main results.", "Attack | ASR\nPGD | 12.5")
    assert rates(results, text=["We attack automatic speech recognition (ASR) systems."]) == {}


@pytest.mark.parametrize(
    ("caption", "header", "cell", "expected"),
    [
        ("Results.", "ACC/ASR", "91.2/88.0", {"88.0": 0.88}),
        ("Results.", "ASR / Queries", "88.0 / 41", {"88.0": 0.88}),
        ("Results.", "ASR / XYZ", "88.0 / 41", {"88.0": 0.88}),
        ("Success rate and accuracy, as ACC/ASR.", "VGG-16", "91.2/88.0", {"88.0": 0.88}),
        ("Success rate and mean number of queries.", "VGG-16", "88.0 (41)", {"88.0": 0.88}),
        ("Success rate of untargeted and targeted attacks.", "VGG-16", "88.0/41.0", {"88.0": 0.88, "41.0": 0.41}),
        ("Results.", "ASR", "73.4 (↓21.0)", {"73.4": 0.734}),
        ("Results.", "ASR", "98.1 ± 0.3†", {"98.1": 0.981}),
        ("Results.", "Successes", "18/20 (90%)", {"90": 0.9}),
        ("Results.", "ASR", "+4.5", {}),
        ("Results.", "ASR", "[12]", {}),
        ("Results.", "ASR", "? (± 5.4)", {}),
        ("Results.", "ASR", "5.4)", {}),
        ("Results.", "ASR", "30 ms", {}),
        ("Results.", "ASR", "20-30", {}),
    ],
)
def test_cells_with_more_than_a_number(caption, header, cell, expected):
    assert rates(table(caption, f"Attack | {header}\nBadNets | {cell}"), family="backdoor") == expected


def test_the_scale_is_decided_by_column():
    grid = "Attack | VGG-16 > ASR | ViT > ASR\nFGSM | 0.9 | 0.2\nPGD | 64.0 | 0.7"
    assert rates(table("Results.", grid)) == {"0.9": 0.009, "64.0": 0.64, "0.2": 0.002, "0.7": 0.007}
    grid = "Attack | AUC | Attack Acc (%)\nLiRA | 0.75 | 70.0"
    assert rates(table("Results.", grid), family="membership_inference") == {"0.75": 0.5, "70.0": 0.4}


@pytest.mark.parametrize(
    ("caption", "grid"),
    [
        ("Success rates.", "Source | VGG-16 | ViT\nVGG-16 | 99.5 | 20.5\nViT | 30.5 | 98.5"),
        ("Success rates. * marks white-box attacks.", "Attack | Net1 | Net2\nA1 | 99.5* | 20.5\nA2 | 30.5 | 98.5*"),
    ],
)
def test_a_transfer_matrix_is_white_box_only_on_the_source_model(caption, grid):
    found = measurements(table(caption, grid), also=[{"knowledge": "black_box"}])
    assert {printed for printed, row in found.items() if row["knowledge"] == "white_box"} == {"99.5", "98.5"}
    assert {printed for printed, row in found.items() if row["knowledge"] == "black_box"} == {"20.5", "30.5"}


def test_an_attack_named_like_a_measure_stays_an_attack():
    grid = "Attack | Cora\nClean | 16.5\nDICE | 18.5"
    assert rates(table("Misclassification rate.", grid), family="untargeted_poisoning") == {"18.5": 0.185}
