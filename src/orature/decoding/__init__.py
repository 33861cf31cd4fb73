"""From unit posteriors to words: the graph, the search, rescoring and confidences."""
