"""The tie between written words and the units that the acoustic model hears."""
