"""Phones with no transcripts: the shipped recognisers, inventories and null-space clusters."""
