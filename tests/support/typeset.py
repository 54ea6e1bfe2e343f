"""Sets lines of text on PDF pages, exactly where a test wants them."""

import pymupdf

LEFT, RIGHT = 54, 318
PITCH = 12
FILLER = "the quiet harbour town keeps its many small boats in"  # fills a column
TITLE = "Paper Lanterns Mislead Imaginary Harbour Cameras"


def new_pdf(n_pages=1):
    pdf = pymupdf.open()
    for _ in range(n_pages):
        pdf.new_page(width=612, height=792)
    return pdf


def put(page, x, y, *lines, size=10, font="tiro", **options):
    """Returns the baseline of the next line."""
    for line in lines:
        page.insert_text((x, y), line, fontsize=size, fontname=font, **options)
        y += PITCH * size / 10
    return y


def heading(page, x, y, text):
    return put(page, x, y + 10, text, size=12, font="tibo") + 4


def prose(n_lines=4):
    return [FILLER.capitalize(), *[FILLER] * (n_lines - 2), "rows along the old stone pier at night."]


def first_page(pdf, title=TITLE, index=0):
    page = pdf[index]
    put(page, 90, 90, *title.split("\n"), size=17, font="tibo")
    put(page, 200, 160, "Ann Example and Bo van Sample", size=11)
    put(page, 200, 174, "Example University", font="tiit")
    y = put(page, LEFT, heading(page, LEFT, 200, "Abstract"), *prose(6))
    put(page, LEFT, heading(page, LEFT, y, "1 Introduction"), *prose(12))
    return page


def results_table(page, y, rows, size=10):
    for index, row in enumerate(rows):
        for column, text in enumerate(row):
            put(page, 160 + 100 * column, y + 14 + 18 * index, text, size=size)
    for rule in (y, y + 19, y + 3 + 18 * len(rows)):
        page.draw_line((150, rule), (420, rule), width=0.6)


def as_scan(pdf, degrees=0):
    scan = new_pdf(len(pdf))
    for page, blank in zip(pdf, scan, strict=True):
        matrix = pymupdf.Matrix(3, 3).prerotate(degrees)
        blank.insert_image(blank.rect, pixmap=page.get_pixmap(matrix=matrix, colorspace=pymupdf.csGRAY))
    return scan


def texts(document):
    return [sentence.text for sentence in document.sentences]


def sentence_with(document, words):
    (found,) = (sentence for sentence in document.sentences if words in sentence.text)
    return found
