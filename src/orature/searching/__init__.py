"""Search an archive by spoken example, by typed phones or by a typed word."""
