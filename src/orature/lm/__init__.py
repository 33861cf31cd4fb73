"""N-gram language models: estimation, ARPA files, and scores for words never seen."""
