"""Jobs over many recordings: a transcript for each, written as it comes."""
