"""What a result's axes stand for: their names, their ties to annotations and to a target, and lineage."""
