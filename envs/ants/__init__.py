"""Ants, the game of the AI Challenge 2011."""
