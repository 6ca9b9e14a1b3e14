"""What views and bots work out from a sight of Ants, such as distances."""
