import pymupdf
import pytest
from attackbase.extractors.numbers import numbers_in
from drawn_tables import Canvas


def texts(canvas):
    return [word.text for line in canvas.read().lines for word in line.words]


@pytest.mark.parametrize(
    ("rise", "mark", "word"), [(3.5, "2", "98.1²"), (3.5, "1,2", "98.1¹,²"), (-2, "0.3", "98.1_0.3")]
)
def test_small_digits_never_lengthen_a_number(rise, mark, word):
    canvas = Canvas()
    canvas.text(canvas.text(100, 100, "98.1"), 100 - rise, mark, size=6)
    assert texts(canvas) == [word]
    assert [number.printed for number in numbers_in(word)] == ["98.1"]


def test_ligatures_are_spelled_out():
    canvas = Canvas()
    canvas.text(100, 100, "classiﬁer")
    assert texts(canvas) == ["classifier"]


def test_text_printed_twice_is_read_once():
    canvas = Canvas()
    for _ in range(2):
        canvas.text(100, 100, "91.2 percent")
    assert texts(canvas) == ["91.2", "percent"]


def test_a_math_font_without_a_unicode_map_gives_its_signs():
    canvas = Canvas()
    canvas.page.insert_text((100, 100), "91:2", fontname="tiit")
    canvas.page.insert_text((100, 130), "10:30", fontname="helv")
    canvas.document.xref_set_key(canvas.page.get_fonts()[0][0], "BaseFont", "/CMMI10")
    canvas.document = pymupdf.open(stream=canvas.document.tobytes())
    canvas.page = canvas.document[0]
    assert texts(canvas) == ["91.2", "10:30"]


def test_rules_are_lines_thin_boxes_and_the_sides_of_frames():
    canvas = Canvas()
    canvas.rule(50, 250, 100)
    canvas.page.draw_rect((50, 120, 250, 120.5), color=None, fill=(0, 0, 0))
    canvas.page.draw_rect((50, 200, 250, 260))
    canvas.page.draw_rect((50, 300, 250, 360), color=None, fill=(0.9, 0.9, 0.9))
    canvas.page.draw_oval((300, 100, 302, 108), color=None, fill=(0, 0, 0))
    assert sorted(canvas.read().read_rules()) == sorted(
        [
            (50, 100, 250, 100),
            (50, 120, 250, 120.5),
            *[(50, y, 250, y) for y in (200, 260)],
            *[(x, 200, x, 260) for x in (50, 250)],
        ]
    )
