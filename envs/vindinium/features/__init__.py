"""What views and bots work out from a sight of Vindinium, such as distances."""
