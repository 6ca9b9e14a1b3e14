"""Learning from an agent's decisions, or from a player's in official replays."""
