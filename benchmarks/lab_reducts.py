"""The time per approximate reduct on wdbc, which comes with scikit-learn.

Usage: python -P benchmarks/lab_reducts.py [--scikit-rough]

scikit-rough 0.1.3 needs scikit-learn below 1.8, so the comparison needs an environment of its own. Both get the same
three bins, entropy and epsilon.
"""

import sys
import time

import numpy as np
from attackbase.lab.reducts import EPSILON, Coder, ReductSearch
from attackbase.lab.surrogate import N_REDUCTS
from sklearn.datasets import load_breast_cancer

N_RIVAL_REDUCTS = 100


def report(name: str, reducts: list[list[int]], started: float) -> float:
    each = (time.process_time() - started) / len(reducts)
    n_different, size = len({frozenset(reduct) for reduct in reducts}), np.mean(list(map(len, reducts)))
    print(f"{name}: {len(reducts)} reducts, {n_different} different, {size:.1f} columns, {1000 * each:.2f} CPU ms each")
    return each


def main() -> None:
    x, y = load_breast_cancer(return_X_y=True)
    rng, started = np.random.default_rng(0), time.process_time()
    coder = Coder(x, 2, rng)
    search = ReductSearch(coder(x), y, coder.class_bits)
    ours = report("attackbase", [search.draw(rng) for _ in range(N_REDUCTS)], started)
    if "--scikit-rough" in sys.argv:
        from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic
        from skrough.disorder_measures import entropy

        bins = np.array([np.unique(column, return_inverse=True)[1] for column in coder(x)]).T

        def draw(n_reducts: int, n_candidates: int | None) -> list[list[int]]:
            found = get_approx_reduct_greedy_heuristic(
                bins, y, entropy, epsilon=EPSILON, candidates_count=n_candidates, n_reducts=n_reducts, seed=0, n_jobs=1
            )
            return [reduct.attrs for reduct in found]

        draw(1, 3)  # compiles it
        for name, n_candidates in (("at its defaults", None), ("with three candidates a step, as ours", 3)):
            started = time.process_time()
            print(f"  ratio: {ours / report(f'scikit-rough {name}', draw(N_RIVAL_REDUCTS, n_candidates), started):.3f}")


if __name__ == "__main__":
    main()
