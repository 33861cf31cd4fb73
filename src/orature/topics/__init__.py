"""Topics and keywords for speech that nobody has transcribed."""
