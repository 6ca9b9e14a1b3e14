"""The views of Agario, and the memory that they build from a player's sights."""
