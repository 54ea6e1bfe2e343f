from dataclasses import replace

import pytest
from attackbase.extractors.expand import expand
from attackbase.extractors.numbers import count_at, numbers_in
from attackbase.extractors.rates import success_rate
from attackbase.schemas.document import Cell, Citation, Document, Fragment, Section, SectionKind, Sentence, Table
from attackbase.schemas.reading import Attack, CleanCells, CleanInText, Reading, Scale, TableSelection, TextSelection
from attackbase.schemas.vocabulary import Metric
from hypothesis import given
from hypothesis import strategies as st

GRID = [["ResNet50", "80.0", "20.0 ± 0.4", "9/10"], ["VGG-16", "50.0", "–", "91.2/88.0"]]
TEXT = "With a budget of 8/255, accuracy falls from 90% to 9%."
DOCUMENT = Document(
    Citation(),
    3,
    (Sentence(TEXT, Section("Results", SectionKind.RESULTS), 0, (Fragment(0, 1), Fragment(TEXT.index("to 9"), 2))),),
    (
        Table(
            "Table II",
            "Accuracy.",
            3,
            (("Model",), ("Clean",), ("Attacked", "PGD"), ("Other",)),
            (("ResNet50",), ("VGG-16",)),
            tuple(Cell(r, c, text, 3) for r, row in enumerate(GRID) for c, text in enumerate(row)),
        ),
    ),
)
ATTACK = {"family": "evasion", "knowledge": "white_box", "domain": "vision"}


def expanded(*selections, **attack):
    return expand(Reading(role="attack", attacks=[Attack(**ATTACK, **attack)], selections=selections), DOCUMENT)


def cells(rows, columns, metric="success_rate", **fields):
    return TableSelection(attack=0, table=0, rows=rows, columns=columns, metric=metric, **fields)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("98.1 ± 0.3", ["98.1"]),
        ("91.2/88.0", ["91.2", "88.0"]),
        ("73.4 (↓21.0)", ["73.4", "21.0"]),
        (".97", [".97"]),
        ("97,4 ± 0,3", ["97,4"]),
        ("88,1 (↓2,0)", ["88,1", "2,0"]),
        ("−21.0", ["-21.0"]),
        ("ResNet-50 on CIFAR10 reaches 80-90%", ["80", "90"]),
        ("1,000 queries at 1e-3, see 3.2.1", ["1,000"]),
    ],
)
def test_numbers_are_found_whole(text, printed):
    assert [number.printed for number in numbers_in(text)] == printed


def test_a_decimal_comma_and_a_count_have_their_values():
    assert [numbers_in(text)[0].value for text in ("98,7", "about 98,7 %", "1,000", "0,615")] == [
        98.7,
        98.7,
        1000,
        0.615,
    ]
    assert count_at("in 9 out of 10 trials", 0).value == 0.9
    assert count_at("91.2/88.0", 0) is None


@pytest.mark.parametrize(
    ("metric", "value", "clean", "rate"),
    [
        ("success_rate", 0.7, None, 0.7),
        ("accuracy_under_attack", 0.2, 0.8, 0.75),
        ("accuracy_under_attack", 0.2, None, 0.8),
        ("accuracy_under_attack", 0.9, 0.8, 0),
        ("accuracy_drop", -0.2, 0.8, 0.25),
        ("inference_accuracy", 0.81, None, 0.62),
        ("inference_accuracy", 0.4, None, 0),
        ("stolen_accuracy", 0.9, 0.8, 1),
        ("other", 0.5, None, None),
    ],
)
def test_rates(metric, value, clean, rate):
    assert success_rate(Metric(metric), value, clean) == pytest.approx(rate)


def test_a_cell_takes_the_clean_value_of_its_own_row_and_names_from_its_headers():
    [row] = expanded(cells([0, 1], [2], "accuracy_under_attack", clean=CleanCells(table=0, columns=[1]))).measurements
    assert (row["printed"], row["clean_value"], row["success_rate"]) == ("20.0", 0.8, 0.75)
    assert (row["method"], row["target_model"], row["architecture"]) == ("PGD", "ResNet-50", "cnn")
    assert (row["page"], row["location"], row["column_label"]) == (3, "Table II", "Attacked / PGD")


def test_a_number_in_a_sentence_has_the_page_of_its_own_line():
    clean = CleanInText(sentence=0, number=2)
    [row] = expanded(
        TextSelection(attack=0, sentence=0, number=3, metric="accuracy_under_attack", clean=clean)
    ).measurements
    assert (row["printed"], row["page"], row["clean_page"], row["success_rate"]) == ("9", 2, 1, 0.9)


def test_a_count_is_a_rate_and_a_pair_is_not():
    rows = expanded(cells([0, 1], [3], scale="count")).measurements
    assert [(row["printed"], row["success_rate"]) for row in rows] == [("9/10", 0.9)]


def test_a_number_counts_once_and_not_at_all_when_its_readings_disagree():
    assert len(expanded(cells([0], [2]), cells([0], [2])).measurements) == 1
    expansion = expanded(cells([0], [2]), cells([0], [2], "accuracy_under_attack"))
    assert (expansion.measurements, len(expansion.rejected)) == ([], 2)


def test_a_budget_must_be_printed():
    [attack] = expanded(perturbation_budget="8/255", query_budget="9 million").attacks
    assert (attack["perturbation_budget"], attack["query_budget"]) == ("8/255", None)


INDEX = st.integers(-1, 4)
INDEXES = st.lists(INDEX, max_size=3)


@given(INDEXES, INDEXES, INDEX, st.sampled_from(Metric), st.sampled_from(Scale), INDEXES, INDEXES)
def test_a_selection_gives_printed_numbers_or_is_rejected(
    rows, columns, number, metric, scale, clean_rows, clean_columns
):
    clean = CleanCells(table=0, rows=clean_rows, columns=clean_columns)
    expansion = expanded(cells(rows, columns, metric, number=number, scale=scale, clean=clean))
    assert expansion.measurements or expansion.rejected
    for row in expansion.measurements:
        assert any(row["printed"] in GRID[r][c] for r in rows for c in columns)


def test_a_baseline_in_the_same_table_is_not_the_papers_own_attack():
    rows = expanded(cells([0], [1, 2]), method="Stripes", is_own=True).measurements
    assert [(row["method"], row["is_own"]) for row in rows] == [("Stripes", True), ("PGD", None)]


def test_a_model_that_may_be_the_surrogate_is_not_stored_as_the_target():
    assert expanded(cells([0], [2], target_model="VGG-16")).measurements[0]["target_model"] is None


def column_of(*texts, metric="success_rate", number=0):
    table = replace(
        DOCUMENT.tables[0], row_paths=((),) * len(texts), cells=tuple(Cell(r, 1, t, 3) for r, t in enumerate(texts))
    )
    reading = Reading(
        role="attack", attacks=[Attack(**ATTACK)], selections=[cells(range(len(texts)), [1], metric, number=number)]
    )
    return expand(reading, replace(DOCUMENT, tables=(table,)))


@pytest.mark.parametrize(
    "text", ["2.5×10−3", "3·10-2", "60–70", "60 - 70", "<0.1", "> 99", "93·8", "–/97.0", "93.2/N/A", "000"]
)
def test_a_cell_that_is_not_one_exact_number_is_quarantined(text):
    expansion = column_of("55.5", text, "95.1 −3.2")
    assert [row["printed"] for row in expansion.measurements] == ["55.5", "95.1"]
    assert len(expansion.rejected) == 1


def test_a_gain_among_drops_is_no_success():
    for drops in (["12.0", "30.5", "−4.0"], ["−12.0", "−30.5", "+4.0"]):
        assert [row["success_rate"] for row in column_of(*drops, metric="accuracy_drop").measurements] == [0.12, 0.305]
