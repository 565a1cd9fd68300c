"""What each page shows beside and below its pictures."""
