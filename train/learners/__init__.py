"""The learning algorithms behind the commands of the same names."""
