"""The rules of Halite. `turn.play_turn` reads like the rule book."""
