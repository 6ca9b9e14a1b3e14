"""The process that we run in: its cores, threads and forks, and the files that hide our packages."""
