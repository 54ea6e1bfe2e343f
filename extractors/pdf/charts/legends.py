"""Legends: names that stand beside a sample of a line, a marker or a bar."""

from bisect import bisect
from dataclasses import dataclass, replace

from .labels import Label, phrases, reads_on
from .panels import Panel
from .shapes import WHITE, Shape
from .styles import Style, marker_of

# In type sizes.
_LEVEL = 0.45
_REACH = 2.6
_LONGEST_SAMPLE = 7


@dataclass(slots=True, eq=False)
class Entry:
    name: Label
    style: Style
    sample: list[Shape]
    words: list[Label]

    @property
    def anchor(self) -> Shape:
        return self.sample[0]


Legend = list[Entry]


def find_legends(labels: list[Label], shapes: list[Shape], panels: list[Panel]) -> list[Legend]:
    """`labels` are those that no axis has claimed."""
    words = sorted((label for label in labels if not label.slant), key=lambda label: label.x0)
    largest = max((word.size for word in words), default=0)
    small = [s for s in shapes if s.height < 2 * largest and s.width < _LONGEST_SAMPLE * largest]
    small = sorted((s for s in small if not _is_tick_mark(s, panels)), key=lambda shape: shape.y)
    heights = [shape.y for shape in small]

    def level_with(label: Label) -> list[Shape]:
        reach = _LEVEL * label.size
        return small[bisect(heights, label.y - reach) : bisect(heights, label.y + reach)]

    starts = phrases(words, 0.5)
    left = _grouped([entry for p in starts if (entry := _entry(p, level_with(p), words, -1))])
    right = _grouped([entry for p in starts if (entry := _entry(p, level_with(p), words, 1))])  # as gnuplot has it
    taken = {shape for legend in left for entry in legend for shape in entry.sample}
    right = [legend for legend in right if len(legend) > 1 and all(e.style.line for e in legend)]
    legends = left + [legend for legend in right if taken.isdisjoint(entry.anchor for entry in legend)]
    named = {word for legend in legends for entry in legend for word in entry.words}
    for entry in (entry for legend in left for entry in legend):
        _add_second_line(entry, [word for word in words if word not in named])
    return legends


def _add_second_line(entry: Entry, free: list[Label]) -> None:
    """A long name is broken. Its other line is below, or above if the sample stands between the two."""
    name, size = entry.name, entry.name.size
    for word in free:
        rise = (word.y - name.y) / size
        is_next = 0.7 < rise < 1.3 or (-1.3 < rise < -0.7 and entry.anchor.y < name.y - 0.2 * size)
        if is_next and abs(word.x0 - name.x0) < 0.15 * size and abs(word.size - size) < 0.05 * size:
            own = _words_from(word, free, [])
            line = phrases(own, 9)[0].text
            name.text = f"{name.text} {line}" if rise > 0 else f"{line} {name.text}"
            entry.words += own
            return


def _is_tick_mark(shape: Shape, panels: list[Panel]) -> bool:
    if shape.height >= 0.1:
        return False
    y = shape.y
    edges = [edge for panel in panels if panel.y0 - 1 < y < panel.y1 + 1 for edge in (panel.x0, panel.x1)]
    return any(abs(shape.x0 - edge) < 0.3 or abs(shape.x1 - edge) < 0.3 for edge in edges)


def _entry(phrase: Label, level: list[Shape], words: list[Label], side: int) -> Entry | None:
    size = phrase.size

    def gap(shape: Shape) -> float:
        return (phrase.x0 - shape.x1 if side < 0 else shape.x0 - phrase.x1) / size

    near = [s for s in level if -0.1 < gap(s) < _REACH and s.height < 1.8 * size and s.width < _LONGEST_SAMPLE * size]
    near = [s for s in near if (s.stroke or s.hatch or s.fill != WHITE) and not _is_glyph(s)]
    near = [_as_line(s) for s in near]
    lines = [s for s in near if s.height < 0.1 and s.stroke and s.width > 0.55 * size and len(s.points) <= 4]
    patches = [s for s in near if s.is_rectangle and s.height > 0.25 * size and s.width > 0.25 * size]
    markers = [s for s in near if gap(s) < 2 and 0.15 * size < s.width < 2 * s.height]
    # Data may pass behind a legend, which is painted last.
    anchor = max(lines or patches or markers, key=lambda s: (s.order // 8, round(s.width)), default=None)
    if not anchor:
        return None
    anchor = max((s for s in lines if abs(s.x - anchor.x) < 0.5), key=lambda s: s.width, default=anchor)
    start, end = (anchor.x1, phrase.x0) if side < 0 else (phrase.x1, anchor.x0)
    if any(start < word.x < end and abs(word.y - phrase.y) < 0.5 * size for word in words):
        return None
    on_it = [s for s in level if s is not anchor and abs(s.y - anchor.y) < 0.25 * size and s.width < 1.8 * size]
    on_it = [s for s in on_it if anchor.x0 - 0.3 < s.x < anchor.x1 + 0.3 and 0 <= s.order - anchor.order + 3 < 14]
    centre = min((s.x for s in on_it), key=lambda x: abs(x - anchor.x), default=0)
    pieces = [s for s in on_it if abs(s.x - centre) < 0.2 * size and s.order >= anchor.order]
    if lines:
        bodies = [s for s in pieces if len(s.points) > 2]  # not the strokes of an error bar
        style = Style(anchor, marker_of(bodies or pieces) if pieces else None)
    elif patches:
        style = Style(marker=marker_of([anchor]) if abs(anchor.width / anchor.height - 1) < 0.1 else None, patch=anchor)
    else:
        style = Style(marker=marker_of([anchor, *(s for s in on_it if abs(s.x - anchor.x) < 0.1 * size)]))
    own = _words_from(phrase, words, level)
    parts = [
        s for s in level if abs(s.order - anchor.order) < 8 and anchor.x0 - size < s.x0 and s.x1 < anchor.x1 + size
    ]
    return Entry(phrases(own, 9)[0], style, [anchor, *parts], own)


def _as_line(shape: Shape) -> Shape:
    """Publishers' tools turn a stroke into a thin filled rectangle."""
    if shape.stroke or not shape.is_rectangle or shape.height > min(1.2, shape.width / 8):
        return shape
    ends = [(shape.x0, shape.y), (shape.x1, shape.y)]
    return replace(shape, points=ends, y0=shape.y, y1=shape.y, stroke=shape.fill, fill=None, is_rectangle=False)


def _is_glyph(shape: Shape) -> bool:
    """A letter that is drawn as an outline, as Matplotlib's Greek ones are."""
    is_ink = not shape.stroke and shape.fill is not None and max(shape.fill) < 0.2
    return (
        is_ink
        and not shape.is_rectangle
        and len(shape.points) > 9
        and abs(shape.width / (shape.height or 1) - 1) > 0.06
    )


def _words_from(phrase: Label, words: list[Label], level: list[Shape]) -> list[Label]:
    """A name goes on over the gaps that such letters leave, up to the next sample."""
    row = [word for word in words if abs(word.y - phrase.y) < 0.5 * phrase.size and word.x0 >= phrase.x0]
    own = row[:1]
    for word in row[1:]:
        between = (s for s in level if own[-1].x1 < s.x0 and s.x1 < word.x0 and s.width > 0.3 * phrase.size)
        is_parted = any(s.stroke or not s.fill or max(s.fill) > 0.2 or s.is_rectangle for s in between)
        if word.x1 > phrase.x1 and (is_parted or word.x0 - own[-1].x1 > 1.7 * phrase.size):
            break
        if word.x1 <= phrase.x1 or reads_on(own[-1], word, 1.7):
            own.append(word)
    return own


def _grouped(entries: list[Entry]) -> list[Legend]:
    """Entries in line with each other. One that stands alone may be a note beside a plotted point."""
    legends: list[Legend] = []
    for entry in entries:
        joined = [legend for legend in legends if any(_are_neighbours(entry, other) for other in legend)]
        legends = [legend for legend in legends if legend not in joined]
        legends.append([*(other for legend in joined for other in legend), entry])
    return [legend for legend in legends if _is_legend(legend)]


def _is_legend(entries: Legend) -> bool:
    is_named = any(character.isalpha() for entry in entries for character in entry.name.text)
    if len(entries) == 1:
        style, anchor = entries[0].style, entries[0].anchor
        return is_named and bool(style.line or style.patch) and anchor.width > 1.1 * entries[0].name.size
    looks = {(e.anchor.stroke, e.anchor.fill, e.anchor.dashes, e.anchor.hatch, e.style.marker) for e in entries}
    return is_named or len(looks) == len(entries)


def _are_neighbours(a: Entry, b: Entry) -> bool:
    size = a.name.size
    if abs(size - b.name.size) > 0.35 * size:
        return False
    rise = abs(a.anchor.y - b.anchor.y)
    if abs(a.anchor.x - b.anchor.x) < 0.15 * size:
        return 0.5 * size < rise < 3.2 * size
    gap = max(a.anchor.x0 - b.name.x1, b.anchor.x0 - a.name.x1)
    is_alike = abs((a.name.x0 - a.anchor.x) - (b.name.x0 - b.anchor.x)) < size
    return rise < 0.3 * size and 0 < gap < 10 * size and is_alike
