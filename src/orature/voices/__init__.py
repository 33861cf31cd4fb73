"""Who speaks when, and whether in the contact language."""
