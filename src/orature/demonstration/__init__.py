"""The demo, and the synthetic corpus that it uses."""
