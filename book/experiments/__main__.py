"""Rerun the book's experiments, and rewrite their tables of results.

An interrupted run carries on from where it stopped.
"""

import argparse
from contextlib import ExitStack
from pathlib import Path

import joblib

from book.experiments.faces import save_components
from book.experiments.plan import PLAN
from book.experiments.running import run
from book.experiments.tables import RESULTS

CHECKPOINTS = Path(__file__).parents[2] / "_build" / "experiments"


def main(arguments: list[str] | None = None) -> None:
    names = [*PLAN, "face_components"]
    parser = argparse.ArgumentParser("python -m book.experiments", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=names, default=names, help="results to write")
    add("--jobs", type=int, default=-1, help="processes (default: one a core)")
    add("--dask", metavar="ADDRESS", help="run on the Dask scheduler at this address")
    add("--results", type=Path, default=RESULTS, help="folder for the results")
    add(
        "--checkpoints", type=Path, default=CHECKPOINTS, help="folder for finished jobs"
    )
    add("--keep", action="store_true", help="keep the finished jobs after the run")
    options = parser.parse_args(arguments)
    plan = {name: jobs for name, jobs in PLAN.items() if name in options.only}

    with ExitStack() as stack:
        if options.dask:
            from distributed import Client

            stack.enter_context(Client(options.dask))
        backend = "dask" if options.dask else "loky"
        stack.enter_context(joblib.parallel_config(backend, n_jobs=options.jobs))
        run(plan, options.results, options.checkpoints)
    if "face_components" in options.only:
        save_components(options.results / "face_components.png")

    if not options.keep:  # or the next run would repeat these results for new code
        for jobs in plan.values():
            for job in jobs:
                job.checkpoint(options.checkpoints).unlink()


if __name__ == "__main__":
    main()
