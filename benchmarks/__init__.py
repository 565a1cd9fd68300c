"""Eigenlens beside its peers, on the same cores. Run with `make bench`."""
