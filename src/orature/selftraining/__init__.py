"""Better recognisers from untranscribed audio, and the choice of what to transcribe next."""
