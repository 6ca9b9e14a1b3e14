"""Snake Master: snakes that eat, starve and split on a walled grid."""
