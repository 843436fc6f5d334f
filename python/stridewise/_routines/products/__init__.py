"""Matrix products, and the contractions that are built on them."""
