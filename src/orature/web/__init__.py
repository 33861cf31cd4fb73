"""The workbench: a local server, and the pages that it serves."""
