"""What views and bots work out from a sight of Snake Master, such as distances."""
