"""FRAME's risk assessment: a profile's answers and the warehouse's rates make a ranked list."""
