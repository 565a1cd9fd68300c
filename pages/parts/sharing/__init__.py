"""Links, files to take away, and steps for a story."""
