"""Contest bots that run as other processes."""
