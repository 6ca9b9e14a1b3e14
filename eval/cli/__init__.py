"""What all commands share: flags, config files, output folders and the terminal."""
