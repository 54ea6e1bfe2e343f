"""Which feasible attacks strengthen which. This annotates a ranking and never changes a score."""
