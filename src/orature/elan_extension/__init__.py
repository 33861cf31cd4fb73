"""Orature in ELAN's Recognizers tab."""
