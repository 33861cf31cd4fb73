"""Corpora in: one module for each file format, all giving the same records."""
