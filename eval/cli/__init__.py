"""What all commands share, those of `train` included.

Begin with `command.run`, which turns a config dataclass into a command. `config_file.py` reads `--config`,
`resuming.py` checks `--resume`, and `folders.py` claims `--out`. `console.py`, `streams.py` and `terminal.py`
make printing safe, and `extras.py` says how to install an optional library.
"""
