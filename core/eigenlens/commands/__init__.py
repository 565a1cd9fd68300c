"""The larger commands of `eigenlens.cli`, and what all its commands share."""
