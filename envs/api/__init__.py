"""Thin adapters from the packed batch to other libraries' interfaces, each written once for all games."""
