"""The measurements of `eval.bench`.

Begin with `plan`, which lists them. `stepping` times each of the `interfaces` on actions that were
`recorded` beforehand. `simulating` times the simulator and `tasks` other work, `growth` and `leaks` check
large and long runs, `peers` times other suites, and `tables` prints the results.
"""
