"""Snake Master's views."""
