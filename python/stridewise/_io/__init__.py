"""Files, printing, and the pictures of notebooks."""
