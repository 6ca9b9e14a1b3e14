"""What every training command does with its run folder.

Begin with `run`, which holds the folder and writes its logs, agents and final evaluation. `cli` turns flags
into a config, `checkpoint` is the file that a run resumes from, and `progress`, `tensorboard` and `video`
write the logs.
"""
