"""The frozen encoder, which turns speech into 50 frames a second, and the cache of its frames."""
