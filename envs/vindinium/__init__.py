"""Vindinium: four heroes take turns to capture gold mines and kill one another."""
