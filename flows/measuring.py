"""Measures a user's model in the lab and stores the rates as that system's own evidence."""

from pathlib import Path
from typing import Any

from ..curation.own_results import store_own_results
from ..lab import Measurement, Result, measure
from ..lab.results import Countermeasure
from ..schemas.errors import UsageError
from ..schemas.home import Home
from ..schemas.spelling import parse_value
from ..schemas.vocabulary import Defence, Domain, Family, Metric, Norm, Task
from ..warehouse.engine import Row


def measure_and_store(
    model: Any,
    data: str | Path | tuple[Any, Any],
    target: str | None = None,
    *,
    system: str,
    domain: str = Domain.OTHER,
    home: Home | Path | str | None = None,
    **options: Any,
) -> Measurement:
    """What `attackbase measure` does. `options` are those of `attackbase.lab.measure`.

    An attack that was measured replaces its earlier rows for this system. One that was not leaves them alone.
    """
    if not system.strip():
        raise UsageError("the system's name is empty")
    place, shared = Home.locate(home), {"domain": parse_value(Domain, domain), "task": Task.CLASSIFICATION}
    measurement = measure(model, data, target, **options)
    shared |= {"data_type": measurement.data_type, "target_model": measurement.model, "dataset": measurement.dataset}
    by_attack: dict[str, list[Row]] = {}
    for result in measurement.evidence:
        by_attack.setdefault(f"{result.attack}, {result.family}", []).append(shared | _row(result))
    for source, rows in by_attack.items():
        store_own_results(place, system, "measured", rows, source=source)
    return measurement


def _row(result: Result) -> Row:
    row: Row = {
        "family": result.family,
        "knowledge": result.knowledge,
        "feedback": result.feedback,
        "method": result.attack,
        "is_targeted": False,
        "perturbation_budget": result.perturbation,
        "success_rate": result.success_rate,
    }
    # The detector's rate rests on a few batches, so the count of rows would overstate its precision.
    if result.defence is not Countermeasure.DETECTOR:
        row["n_samples"] = result.n_attacked
    if result.linf_epsilon is not None:
        row |= {"norm": Norm.LINF, "epsilon": result.linf_epsilon}
    if result.defence is Countermeasure.ADVERSARIAL_TRAINING:
        row["defence"] = Defence.ADVERSARIAL_TRAINING
    elif result.defence:
        row |= {"defence": Defence.OTHER, "method": result.method}
    if result.family is not Family.EVASION and result.before and result.after:
        row |= {
            "metric": Metric.ACCURACY_UNDER_ATTACK,
            "value": result.after.accuracy,
            "clean_value": result.before.accuracy,
        }
    return row
