"""The rules of Agario. Begin with `turn.py`, which calls the steps of a tick in order."""
