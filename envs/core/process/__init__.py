"""The process that we run in: its cores and threads, its forks, and the files that hide our packages."""
