"""Small fictional documents, built without a PDF."""

from attackbase.schemas.document import Cell, Citation, Document, Fragment, Section, SectionKind, Sentence, Table

ROUTINE = (
    "We train a neural network as the victim model.",
    "We evaluate the attack on each trained model.",
    "We report the mean over the runs of the attacker.",
    "Our experiments use one deep learning library.",
)


def prose(title, abstract, *results, related=(), headings=None, tables=(), routine=ROUTINE):
    """`results` are the sentences of the experiments; `headings` maps further headings to their sentences."""
    parts = [
        (Section("Abstract", SectionKind.ABSTRACT), [abstract, "The victim is a neural network."]),
        (Section("2 Related Work", SectionKind.RELATED_WORK), related),
        (Section("3 Findings", SectionKind.RESULTS), [*routine, *results]),
        *((Section(heading, SectionKind.RESULTS), texts) for heading, texts in (headings or {}).items()),
    ]
    sentences = [
        Sentence(text, section, paragraph, (Fragment(0, 1),))
        for paragraph, (section, texts) in enumerate(parts)
        for text in texts
    ]
    # No pages, so that these few sentences are not taken for slides.
    return Document(Citation(title=title), 0, tuple(sentences), tuple(tables))


def results_table(caption, columns, rows):
    """`rows` maps each row's label to its cells."""
    cells = [
        Cell(i, j, text, 1) for i, (label, texts) in enumerate(rows.items()) for j, text in enumerate([label, *texts])
    ]
    column_paths = (("Attack",), *((column,) for column in columns))
    return Table("Table 1", caption, 1, column_paths, tuple((label,) for label in rows), tuple(cells))
