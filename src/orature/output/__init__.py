"""Transcripts out: the file formats, and where the files go."""
