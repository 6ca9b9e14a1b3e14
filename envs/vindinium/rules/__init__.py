"""The rules of Vindinium. `turn.play_turn` reads like the rule book."""
