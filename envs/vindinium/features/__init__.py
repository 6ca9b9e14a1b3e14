"""The walking distances that views and bots work out from a board. Begin with `walks.py`."""
