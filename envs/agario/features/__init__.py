"""What views and bots work out from a sight of Agario, such as where food is likely to lie."""
