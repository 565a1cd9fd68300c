"""Everything that a worker can be asked for. Equal tasks have equal keys and equal results."""
