"""Recordings as streams of 16 kHz mono samples, and the speech in them."""
