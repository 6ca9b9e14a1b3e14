"""The bot `online`: the learner of the game's author, which learns from random weights during each game.

`bot.py` works out what each move led to, and `network.py` holds the network and its update.
"""
