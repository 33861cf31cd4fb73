"""From transcripts as people type them to the words that were spoken."""
