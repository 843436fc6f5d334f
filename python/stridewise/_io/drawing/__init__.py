"""Pictures for notebooks. Nothing here is imported before a notebook asks."""
