import pytest
from drawn_tables import STEP, Canvas, values
from hypothesis import given
from hypothesis import strategies as st

X = (90, 160, 230, 300, 370, 440)


def drawn(rows, n_head=1, centres=X, ruled=True):
    """With one header row, the body's first baseline is at 128."""
    canvas = Canvas()
    canvas.text(70, 94, "Table 1: Results.")
    canvas.table(centres[: rows[-1].count("|") + 1], 102, rows, n_head, ruled)
    return canvas


@pytest.mark.parametrize("text", ["98.1 ± 0.3", "91.2/88.0", "91.2 / 88.0", "73.4 (-21.0)", ".97", "9/10", "1,204"])
def test_a_compound_cell_stays_whole(text):
    (table,) = drawn(["Attack|Oak|Elm", f"Nudge|{text}|{text}", f"Shove|5.5|{text}"]).tables()
    assert values(table) == [[text, text], ["5.5", text]]


@given(
    st.lists(st.lists(st.integers(1000, 9999), min_size=3, max_size=3), min_size=2, max_size=5),
    st.integers(24, 70),
    st.booleans(),
)
def test_numbers_are_never_cut_or_merged(numbers, pitch, ruled):
    texts = [[f"{number / 100:.2f}" for number in row] for row in numbers]
    rows = ["Attack|A|B|C", *("|".join([f"Kind{index}", *row]) for index, row in enumerate(texts))]
    (table,) = drawn(rows, centres=(90, 150, 150 + pitch, 150 + 2 * pitch), ruled=ruled).tables()
    assert values(table) == texts


def test_a_spread_on_a_second_line_joins_its_value():
    (table,) = drawn(["Attack|Oak|Elm", "Nudge|91.2|88.0", "|±0.3|±0.4", "Shove|73.4|65.1", "|±1.1|±1.2"]).tables()
    assert values(table) == [["91.2 ±0.3", "88.0 ±0.4"], ["73.4 ±1.1", "65.1 ±1.2"]]
    assert table.row_paths == (("Nudge",), ("Shove",))


@pytest.mark.parametrize("cue", ["centring", "short rules", "walls"])
def test_a_spanning_header_reaches_every_column_under_it(cue):
    canvas = drawn(["", "Attack|Clean|ASR|Cost|Clean|ASR", "Nudge|1.1|2.2|3.3|4.4|5.5", "Shove|6.1|7.2|8.3|9.4|1.5"], 2)
    canvas.text(230, 113, "Oak", centred=True)
    canvas.text(405, 113, "Elm", centred=True)
    for left, right in ((140, 320), (350, 460)):
        if cue == "short rules":
            canvas.rule(left, right, 117)
        elif cue == "walls":
            canvas.wall(left - 15, 102, 159)
    (table,) = canvas.tables()
    assert [" ".join(path) for path in table.column_paths] == (
        ["Attack", "Oak Clean", "Oak ASR", "Oak Cost", "Elm Clean", "Elm ASR"]
    )


def test_a_header_centred_beside_two_levels_is_under_neither():
    canvas = drawn(["", "Attack||Near|Far", "Nudge|1.1|2.2|3.3", "Shove|6.1|7.2|8.3"], 2)
    canvas.text(265, 113, "Distance", centred=True)
    canvas.text(160, 119.5, "ASR", centred=True)
    assert canvas.tables()[0].column_paths[1:] == (("ASR",), ("Distance", "Near"), ("Distance", "Far"))


def test_wrapped_and_numeric_headers():
    (table,) = drawn(["Attack|Success|Mean", "|rate|cost", "Nudge|1.1|2.2", "Shove|6.1|7.2"], 2).tables()
    assert table.column_paths[1:] == (("Success rate",), ("Mean cost",))
    (table,) = drawn(["Share|1%|5%|10%", "Nudge|11.1|22.2|33.3", "Shove|61.1|72.2|83.3"], ruled=False).tables()
    assert table.column_paths[1:] == (("1%",), ("5%",), ("10%",))


@pytest.mark.parametrize(("n_rows", "offset"), [(2, 0.5), (3, 1), (4, 1.5), (3, 0), (2, 0), (4, None)])
def test_a_group_label_is_given_to_every_row_of_its_group(n_rows, offset):
    names = ["Nudge", "Shove", "Push", "Tap"][:n_rows]
    canvas = drawn(["Tree|Attack|ASR", *[f"|{name}|{index}1.5" for index, name in enumerate(names * 2, 1)]])
    for group, label in enumerate(("Oak", "Elm")):
        top = 128 + group * n_rows * STEP
        if offset is None:
            canvas.page.insert_text((90, top + 1.5 * STEP + 5), label, fontsize=9, rotate=90)
        else:
            canvas.text(90, top + offset * STEP, label, centred=True)
    (table,) = canvas.tables()
    assert table.row_paths == tuple((group, name) for group in ("Oak", "Elm") for name in names)
    assert table.n_label_columns == 2


@pytest.mark.parametrize(("x", "font"), [(160, "tiro"), (195, "tiit"), (90, "tibo")])
def test_bands_open_the_paths_of_their_rows(x, font):
    canvas = drawn(["Attack|Oak|Elm", "", "Nudge|1.1|2.2", "Shove|3.3|4.4", "", "Nudge|5.5|6.6"])
    canvas.text(x, 128, "White-box", font=font, centred=True)
    canvas.text(x, 128 + 3 * STEP, "Black-box", font=font, centred=True)
    assert canvas.tables()[0].row_paths == (("White-box", "Nudge"), ("White-box", "Shove"), ("Black-box", "Nudge"))


@pytest.mark.parametrize("band", ["{}||", "|{}|"])
def test_plain_words_over_repeated_rows_are_bands(band):
    rows = ["Nudge|1.1|2.2", "Shove|3.3|4.4"]
    (table,) = drawn(["Attack|Oak|Elm", band.format("Open"), *rows, band.format("Shut"), *rows]).tables()
    assert table.row_paths == (("Open", "Nudge"), ("Open", "Shove"), ("Shut", "Nudge"), ("Shut", "Shove"))


@pytest.mark.parametrize(("header", "n_labels"), [("Epsilon", 2), ("Clean acc.", 1)])
def test_only_clear_settings_label_rows(header, n_labels):
    (table,) = drawn([f"Attack|{header}|ASR", "Nudge|0.1|55.5", "Shove|0.3|66.6"]).tables()
    assert table.n_label_columns == n_labels
    assert table.row_paths[1] == ("Shove", "0.3")[:n_labels]


def test_a_repeated_header_opens_another_grid():
    first, second = drawn(
        ["Summer|Oak|Elm", "Nudge|1.1|2.2", "Tap|1.3|2.4", "Winter|Oak|Elm", "Nudge|3.3|4.4"]
    ).tables()
    assert (first.column_paths[0], second.column_paths[0], values(second)) == (
        ("Summer",),
        ("Winter",),
        [["3.3", "4.4"]],
    )


def test_a_table_folded_beside_itself_is_two_grids():
    first, second = drawn(["Attack|ASR|Attack|ASR", "Nudge|1.1|Push|3.3", "Shove|2.2|Tap|4.4"]).tables()
    assert (values(first), second.row_paths) == ([["1.1"], ["2.2"]], (("Push",), ("Tap",)))


def test_an_added_part_keeps_the_row_it_builds_on():
    (table,) = drawn(["Attack|ASR", "Nudge|1.1", "+ Spin|2.2", "Shove|3.3", "+ Spin|4.4"]).tables()
    assert table.row_paths == (("Nudge",), ("Nudge", "+ Spin"), ("Shove",), ("Shove", "+ Spin"))
