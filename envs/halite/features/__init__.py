"""What views and bots work out from a sight of Halite, such as distances."""
