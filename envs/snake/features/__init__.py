"""What the views and the bots of Snake Master both compute from a sight. It is all in `distances.py`."""
