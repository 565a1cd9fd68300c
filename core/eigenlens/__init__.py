"""Find the hidden factors in a data set, and say how far to trust each picture."""
