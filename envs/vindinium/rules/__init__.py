"""The rules of Vindinium. Begin with `turn.py`, whose `play_move` reads like the rule book."""
