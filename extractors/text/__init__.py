"""Prose, whatever it was read from: headings, sentences and identifiers. Also the reader of plain-text papers."""
