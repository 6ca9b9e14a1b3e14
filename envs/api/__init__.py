"""Thin adapters from the packed batch to other libraries' interfaces, each written once for all games.

Begin with `gym`, and `adapter` for what they all share. `vector` and `sb3` step many games at once.
`parallel` and `aec` are PettingZoo's two APIs, whose `roster` of agents is either `unit_agents` or fixed
`places`.
"""
