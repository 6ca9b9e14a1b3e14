"""The rules of Ants. `turn.play_turn` reads like the rule book."""
