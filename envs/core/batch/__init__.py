"""The packed batch: many games, stepped by one compiled call. Every other interface wraps it."""
