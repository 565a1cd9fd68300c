"""Worker processes, and the runner that shares them among viewers."""
