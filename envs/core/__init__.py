"""What all games share: the game contract, the packed batch, rewards, seeds and views."""
