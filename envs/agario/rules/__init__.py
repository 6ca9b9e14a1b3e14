"""The rules of Agario. `turn.play_turn` reads like the rule book."""
