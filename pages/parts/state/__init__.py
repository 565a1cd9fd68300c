"""What a browser tab has open, and what it is waiting for."""
