"""Train a recogniser, and transcribe and align with it."""
