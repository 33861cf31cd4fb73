"""The recipe for the network that tells voices and languages apart."""
