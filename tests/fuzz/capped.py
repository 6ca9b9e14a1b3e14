"""Run the commands in a JSON file in this process, with little memory to spare. Print what each said."""

import contextlib
import importlib
import io
import json
import resource
import runpy
import sys
import time
from pathlib import Path

import psutil

SPARE_BYTES = 512 * 2**20


def run(module, *flags, stdin=None):
    said, sys.argv, began, status = io.StringIO(), [module, *flags], time.process_time(), 0
    with Path(stdin or "empty").open() as sys.stdin, contextlib.redirect_stderr(said):
        try:
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        except SystemExit as stop:
            status = stop.code
    return status, said.getvalue(), time.process_time() - began


def main(commands):
    for module in (
        "eval.comparison",
        "eval.report",
        "eval.viewer.outputs",
        "train.learners.loop",
    ):
        importlib.import_module(module)  # libraries map far more than they use
    cap = psutil.Process().memory_info().vms + SPARE_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    results = {}
    for command in commands:
        words, _, stdin = command.partition(" < ")
        results[command] = run(*words.split(), stdin=stdin)
    print(json.dumps(results))


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text()))
