"""An installer that works with no network."""
