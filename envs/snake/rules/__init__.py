"""The rules of Snake Master. `turn.play_turn` reads like the rule book."""
