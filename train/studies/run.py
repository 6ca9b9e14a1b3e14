"""Running the two experiments from start to finish."""

from pathlib import Path

from eval import workers
from train import recipes
from train.config.studies import PaperConfig, SuiteConfig
from train.runs.run import open_run
from train.studies import paper_report, suite_plan, suite_report
from train.studies.paper_plan import PaperExperiment


def run_experiment(config: PaperConfig) -> Path:
    """Start or resume the paper's experiment, and return its folder."""
    config = recipes.checked(config)
    experiment = PaperExperiment(config)
    with workers.started(config.jobs, config.ray) as pool, open_run(config, experiment.plan.scenario) as run:
        paper_report.write(run, experiment.study, experiment.run(run.folder, run.console, pool))
    return run.folder


def run_benchmark(config: SuiteConfig) -> Path:
    """Start or resume the suite's benchmark, and return its folder."""
    config = recipes.checked(config)
    plans, results = suite_plan.plans(config), {}
    with workers.started(config.jobs, config.ray) as pool, open_run(config, plans[0].scenario) as run:
        for plan in plans:
            results[plan] = suite_plan.run_plan(plan, run.folder / plan.scenario.name, run.console, pool)
            suite_report.write_scenario(run, results[plan])
        suite_report.write(run, results)
    return run.folder
