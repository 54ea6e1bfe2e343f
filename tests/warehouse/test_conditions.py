"""Headline rates, plotted points and comparisons."""

import pytest
from attackbase.schemas.checks import find_faults
from attackbase.schemas.home import Home
from attackbase.schemas.relations import MEASUREMENTS
from attackbase.scoring.rates.evidence import load_evidence
from attackbase.warehouse import connect
from attackbase.warehouse.derive import derive_all
from attackbase.warehouse.publish import edit
from mined import ask, mine, number

PAIRS = "SELECT differs_in, name_a, name_b, difference FROM comparisons"
PLOTTED = {"printed": None, "is_plotted": True}


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def cell(digits, method="PGD", defence_name=None, **fields):
    usual = {"method": method, "standing": "main", "target_model": "VGG-16", "dataset": "MNIST"}
    defence = {"defence": "other", "defence_name": defence_name} if defence_name else {}
    return number(digits, method, None) | usual | defence | fields


def test_the_headline_is_the_median_over_settings_of_the_best_main_printed_undefended_rate(home):
    counted = [cell("10", "FGSM"), cell("60"), cell("80", epsilon=0.3), cell("30", is_targeted=True)]
    others = [cell("99", standing=standing) for standing in ("variation", "average", None)]
    mine(home, [*counted, *others, cell("100", defence_name="Foo"), cell("100", **PLOTTED)])
    assert ask(home, "SELECT headline_rate, success_rate, n_rates FROM attack_records") == [(0.6, 0.8, 7)]


def test_plotted_points_stay_out_of_rates_and_charts(home):
    mine(home, [cell("50", **PLOTTED)])
    assert ask(home, "SELECT success_rate, headline_rate FROM attack_records") == [(None, None)]
    assert ask(home, "FROM chart_success_by_defence") == []
    with connect(home) as db:
        assert not load_evidence(db).pools


def test_checks_refuse_impossible_conditions_and_a_number_neither_printed_nor_plotted():
    wrong = [{"printed": None}, {"is_plotted": True}, {"poison_rate": 5.0}, {"epsilon": -1.0}, {"standing": "best"}]
    faults = find_faults(MEASUREMENTS, [cell("50") | row for row in [*wrong, PLOTTED, {}]])
    assert [faults[i][0][0] for i in sorted(faults)] == ["is_plotted"] * 2 + ["poison_rate", "epsilon", "standing"]
    for row in [*wrong, {"metric": None}]:
        assert list(find_faults(MEASUREMENTS, [cell("50"), cell("50") | row])) == [1]


def test_a_comparison_differs_in_one_thing(home):
    grid = [
        cell("90", "Alpha", is_own=True),
        cell("70"),
        cell("40", "Alpha", "Foo", is_own=True),
        cell("10", "PGD", "Foo"),
    ]
    differences = [
        *({"epsilon": 0.1}, {"setting": "from ResNet"}, {"dataset": "SVHN"}, {"location": "Table 2"}),
        *({"standing": "variation"}, {"standing": "average"}, {"location": "text"}, {"metric_name": "Top-5"}, PLOTTED),
    ]
    mine(home, grid + [cell("1", f"Other {'x' * i}", **fields) for i, fields in enumerate(differences, 1)])
    assert ask(home, PAIRS) == [
        ("defence", "none", "Foo", -0.6),
        ("defence", "none", "Foo", -0.5),
        ("method", "PGD", "Alpha", 0.2),
        ("method", "PGD", "Alpha", 0.3),
    ]
    assert ask(home, "SELECT count(DISTINCT group_id) FROM comparisons") == [(4,)]
    with edit(home, "test") as db:
        db.execute("UPDATE store.extractions SET predates_conditions = true")
        derive_all(db)
    assert ask(home, PAIRS) == []


def test_a_method_with_two_rates_under_the_same_conditions_is_left_out(home):
    mine(home, [cell("90"), cell("80"), cell("10", "FGSM"), cell("30", "BIM")])
    assert ask(home, PAIRS) == [("method", "BIM", "FGSM", -0.2)]


def test_a_table_of_defences_borrows_the_undefended_number_only_if_there_is_one(home):
    rows = [cell("90"), cell("20", defence_name="Foo", location="Table 5")]
    mine(home, rows)
    assert ask(home, "SELECT name_b, difference, is_same_table FROM comparisons") == [("Foo", -0.7, False)]
    mine(home, [*rows, cell("85", location="Table 2")])
    assert ask(home, PAIRS) == []


def test_a_large_group_gives_pairs_in_proportion_to_its_size(home):
    mine(home, [cell("50", f"Method {n}") for n in range(200)])
    assert ask(home, "SELECT count(*), count(DISTINCT name_b) FROM comparisons") == [(45 + 190 * 10, 199)]
