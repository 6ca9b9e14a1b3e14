"""What an ant observes."""
