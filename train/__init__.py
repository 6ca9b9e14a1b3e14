"""Training commands. Each writes a run directory that loads as an agent."""
