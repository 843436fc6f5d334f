"""Reading, writing and finding elements by position or condition."""
