"""Runs pymoo on the problems of `beside_pymoo.rs`, which reads the output.

Prints a line for each run: problem, seed, evaluations, CPU seconds, and then the objectives of
each point of the result. Arguments name the problems to run; without any, all are run.
"""

import sys
import time

from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.ref_dirs import get_reference_directions

SEEDS = 10
GENERATIONS = {"dtlz1-3": 400, "dtlz2-3": 250, "dtlz1-6": 600, "dtlz2-6": 350}
FUNCTIONS = [f"{name}-{n}" for name in ("rosenbrock", "rastrigin", "ackley") for n in (10, 30)]
EVALUATIONS_PER_DIMENSION = 4000


def nsga3(objectives: int) -> NSGA3:
    if objectives == 3:
        return NSGA3(get_reference_directions("das-dennis", 3, n_partitions=12), pop_size=92)
    outer = get_reference_directions("das-dennis", objectives, n_partitions=4)
    inner = get_reference_directions("das-dennis", objectives, n_partitions=1, scaling=0.5)
    return NSGA3(get_reference_directions("multi-layer", outer, inner))


def set_up(label: str) -> tuple[Problem, Algorithm, int]:
    """The problem, the algorithm and the number of evaluations."""
    name, digits = label.split("-")
    size = int(digits)
    if label not in GENERATIONS:
        return get_problem(name, n_var=size), DE(), EVALUATIONS_PER_DIMENSION * size
    problem = get_problem(name, n_var=size + (4 if name == "dtlz1" else 9), n_obj=size)
    algorithm = nsga3(size)
    return problem, algorithm, algorithm.pop_size * GENERATIONS[label]


def main() -> None:
    for label in sys.argv[1:] or [*GENERATIONS, *FUNCTIONS]:
        for seed in range(SEEDS):
            problem, algorithm, evaluations = set_up(label)
            started = time.process_time()
            result = minimize(problem, algorithm, ("n_eval", evaluations), seed=seed)
            seconds = time.process_time() - started
            points = result.pop.get("F") if label in GENERATIONS else result.F
            spent = result.algorithm.evaluator.n_eval
            print(label, seed, spent, seconds, *points.ravel().tolist(), flush=True)


if __name__ == "__main__":
    main()
