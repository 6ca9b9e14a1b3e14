"""What a run tells TensorBoard, progress.csv and a tracker's function."""

import json
from unittest import mock

import pytest
from tensorboard.backend.event_processing import data_provider, plugin_event_multiplexer
from tensorboard.plugins.base_plugin import TBContext
from tensorboard.plugins.hparams.hparams_plugin import HParamsPlugin
from werkzeug.test import Client

from envs.core.errors import InputError
from tests.train import runs
from train import ga, svm
from train.config.ga import GAConfig
from train.config.svm import SvmConfig
from train.runs.progress import PROGRESS, ProgressFile

SMALL = {"env": runs.SOLO, "final_games": 0, "quiet": True, "validation_games": 2}


@pytest.mark.parametrize("trainer", [*runs.TRAINERS, "ga", "svm"])
def test_on_log_progress_csv_and_tensorboard_get_the_same_metrics(trainer, tmp_path):
    if trainer == "ga":
        module, config = ga, GAConfig(out=tmp_path, population=2, generations=3, games=1, **SMALL)
    elif trainer == "svm":
        module, config = svm, SvmConfig(out=tmp_path, games=5, rows=50, **SMALL)
    else:
        module, config = runs.TRAINERS[trainer][0], runs.config(trainer, out=tmp_path)
    told = {}
    module.train(config, on_log=lambda metrics, step: told.setdefault(step, {"step": step}).update(metrics))
    assert runs.progress(tmp_path) == list(told.values()) and "score/validation" in told[max(told)]
    for tag in {tag for row in told.values() for tag in row} - {"step"}:
        curve = {step: row[tag] for step, row in told.items() if tag in row}
        assert dict(runs.curve(tmp_path, tag)) == pytest.approx(curve)


def test_progress_csv_of_a_crashed_run_ends_like_that_of_an_unbroken_one(tmp_path):
    with runs.stopped(0.3):
        runs.train("ppo", tmp_path / "run")
    with runs.stopped(0.8, runs.Crash):
        runs.resume("ppo", tmp_path / "run")
    with (tmp_path / "run" / PROGRESS).open("a") as file:
        file.write("10")  # the beginning of a row
    resumed, whole = runs.resume("ppo", tmp_path / "run"), runs.train("ppo", tmp_path / "whole")
    no_speed = {"speed/steps_per_second": None}
    assert [row | no_speed for row in runs.progress(resumed)] == [
        row | no_speed for row in runs.progress(whole)
    ]


def test_progress_csv_goes_on_as_a_spreadsheet_saved_it_and_a_foreign_file_is_kept(tmp_path):
    (path := tmp_path / PROGRESS).write_bytes(b"\xef\xbb\xbfstep,b\r\n1,0.5\r\n\r\n2,7")
    ProgressFile(tmp_path, 3).add(3, {"a": 1})
    assert path.read_text() == "step,a,b\n1,,0.5\n2,,7\n3,1.0,\n"
    path.write_text("step;b\n1;5\n")
    with pytest.raises(InputError, match="is damaged"):
        ProgressFile(tmp_path, 3)
    assert path.read_text() == "step;b\n1;5\n"


def test_a_tracker_that_replaces_tensorboards_writer_learns_the_folder(tmp_path):
    with mock.patch("tensorboard.summary.writer.event_file_writer.EventFileWriter") as writer:
        runs.train("ppo", tmp_path)
    assert writer.call_args.args == (str(tmp_path),)


def test_the_hparams_tab_has_every_setting_of_every_trainer_with_its_type(tmp_path):
    runs.train("dqn", tmp_path / "a")
    runs.train("ppo", tmp_path / "b", frames=1)
    logs = plugin_event_multiplexer.EventMultiplexer().AddRunsFromDirectory(str(tmp_path)).Reload()
    plugin = HParamsPlugin(
        TBContext(data_provider=data_provider.MultiplexerDataProvider(logs, str(tmp_path)))
    )

    def ask(route, **request):
        return Client(plugin.get_plugin_apps()[route]).post(data=json.dumps(request)).json

    types = {column["name"]: column["type"] for column in ask("/experiment")["hparamInfos"]}
    assert {types[name] for name in ("clip", "n_steps", "frames")} == {"DATA_TYPE_FLOAT64"}
    assert (types["follow_advice"], types["hidden"]) == ("DATA_TYPE_BOOL", "DATA_TYPE_STRING")
    rows = ask("/session_groups", allowedStatuses=["STATUS_UNKNOWN"], sliceSize=10)["sessionGroups"]
    assert [(row["name"], row["hparams"]["trainer"]) for row in rows] == [("a", "dqn"), ("b", "ppo")]
    for row in rows:
        config = runs.config(row["hparams"]["trainer"])
        assert vars(config).keys() - {*config.FREE} <= row["hparams"].keys() <= types.keys()
        assert row["hparams"]["view"] == "compact"
