"""Measures attacks on one's own model. It needs the extra `lab`."""
