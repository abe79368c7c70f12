"""Optuna's samplers, and SciPy's and NiaPy's optimizers.

Each peer minimises every problem with every seed, and returns all the losses in order. The problems are
defined once, in Rust, and the benchmark evaluates them on the loopback `port`. Without a port the loss is a
sum of squares, which costs next to nothing, so that the time is the peer's own.
"""

import json
import socket
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import optuna
from niapy.algorithms import basic, other
from niapy.problems import Problem
from niapy.task import Task
from numpy.typing import NDArray
from scipy import optimize
from worker import Job

Space = list[dict[str, Any]]
# Takes a vector if every parameter is real, and otherwise values by name.
Loss = Callable[[Any], float]
Minimizer = Callable[[Loss, Space, int, int], object]

optuna.logging.set_verbosity(optuna.logging.ERROR)
warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)


class BudgetSpent(Exception):
    """Ends a peer that has no exact limit of its own."""


def peer(minimize: Minimizer) -> Callable[..., Job]:
    def prepare(threads: int, spaces: list[Space], seeds: int, budget: int, port: int | None) -> Job:
        stream = socket.create_connection(("127.0.0.1", port)).makefile("rw") if port else None

        def evaluate(problem: int, seed: int, values: Any) -> float:
            if not isinstance(values, dict):
                if stream is None:
                    return float(values.dot(values))
                values = {d["name"]: x for d, x in zip(spaces[problem], values.tolist(), strict=True)}
            if stream is None:
                return float(sum(x * x for x in values.values()))
            print(json.dumps([problem, seed, values]), file=stream, flush=True)
            return float(stream.readline())

        def search(problem: int, seed: int) -> list[float]:
            losses: list[float] = []

            def loss(values: Any) -> float:
                if len(losses) == budget:
                    raise BudgetSpent
                losses.append(evaluate(problem, seed, values))
                return losses[-1]

            with suppress(BudgetSpent):
                minimize(loss, spaces[problem], seed, budget)
            return losses + [np.nan] * (budget - len(losses))

        return Job(lambda: [search(problem, seed) for problem in range(len(spaces)) for seed in range(seeds)])

    return prepare


def suggest(trial: optuna.Trial, space: Space) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for dimension in space:
        name, condition = dimension["name"], dimension.get("only_when")
        if condition and values.get(condition["choice"]) not in condition["is"]:
            continue
        if "choice" in dimension:
            values[name] = trial.suggest_categorical(name, dimension["choice"])
        elif ends := dimension.get("real") or dimension.get("log"):
            values[name] = trial.suggest_float(name, ends[0], ends[1], log="log" in dimension)
        else:
            ends = dimension.get("integer") or dimension["log_integer"]
            values[name] = trial.suggest_int(name, ends[0], ends[1], log="log_integer" in dimension)
    return values


def sampler(kind: Callable[..., optuna.samplers.BaseSampler]) -> Callable[..., Job]:
    def minimize(loss: Loss, space: Space, seed: int, budget: int) -> None:
        study = optuna.create_study(sampler=kind(seed=seed))
        study.optimize(lambda trial: loss(suggest(trial, space)), n_trials=budget)

    return peer(minimize)


def bounds(space: Space) -> NDArray[np.float64]:
    return np.array([dimension["real"] for dimension in space])


def scipy_evolution(updating: str) -> Callable[..., Job]:
    def minimize(loss: Loss, space: Space, seed: int, budget: int) -> None:
        rng = np.random.default_rng(seed)
        low, high = bounds(space).T
        settings = {"strategy": "rand1bin", "mutation": 0.5, "recombination": 0.9, "tol": 0, "polish": False}
        members = rng.uniform(low, high, (25, len(space)))
        optimize.differential_evolution(
            loss, bounds(space), init=members, rng=rng, updating=updating, **settings
        )

    return peer(minimize)


@peer
def scipy_sa(loss: Loss, space: Space, seed: int, budget: int) -> None:
    optimize.dual_annealing(loss, bounds(space), maxiter=budget, no_local_search=True, rng=seed)


def niapy(algorithm: Callable[..., Any], **settings: float) -> Callable[..., Job]:
    def minimize(loss: Loss, space: Space, seed: int, budget: int) -> None:
        problem = type("Given", (Problem,), {"_evaluate": staticmethod(loss)})(len(space), *bounds(space).T)
        algorithm(seed=seed, **settings).run(Task(problem=problem, max_evals=budget))

    return peer(minimize)


# Ours replaces members a generation at a time, so that a generation can be scored in parallel.
scipy_de = scipy_evolution("deferred")
scipy_de_immediate = scipy_evolution("immediate")
tpe = sampler(optuna.samplers.TPESampler)
gp = sampler(optuna.samplers.GPSampler)
niapy_de = niapy(
    basic.DifferentialEvolution, population_size=25, differential_weight=0.5, crossover_probability=0.9
)
niapy_pso = niapy(basic.ParticleSwarmAlgorithm, population_size=25, w=0.7, c1=2.0, c2=2.0)
niapy_ga = niapy(basic.GeneticAlgorithm, population_size=25, tournament_size=5, mutation_rate=0.25)
# NiaPy's absorption is per squared unit of the domain, which is 10 wide; ours is in the unit cube.
niapy_firefly = niapy(basic.FireflyAlgorithm, population_size=25, alpha=1, beta0=1, gamma=0.0001, theta=0.97)
niapy_sa = niapy(other.SimulatedAnnealing)
