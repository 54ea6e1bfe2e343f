"""What a waiting paper would add to the evidence, and the order that follows from it."""
