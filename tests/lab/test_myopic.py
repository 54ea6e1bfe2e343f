import numpy as np
import pytest
from attackbase.lab import Status, measure
from attackbase.lab.data import load_data
from attackbase.lab.threat import Threat
from attackbase.schemas.errors import UsageError
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


def of(measurement, defence):
    return [result for result in measurement.results if result.defence == defence]


def test_rows_stay_whole_bounded_and_consistent():
    packets = np.tile([2.0, 4, 6, 8], 5)
    x = np.column_stack([packets, packets * 10.25, 1 / packets, packets + 100, packets**2, packets])
    data = load_data((x, np.arange(20) % 2), None)
    rules = enumerate(["proportional", "inverse", "additive", "observed"], 1)
    dependents = {str(at): {"on": "0", "rule": rule} for at, rule in rules}
    threat = Threat.load({"controls": {"0": {"max": 7.5}}, "dependents": dependents}, data)
    # Half a deviation is 1.1, so the count rises by 2. The row above the bound stays where it is.
    changed = threat.perturb(x[:4], 0.5, data, np.random.default_rng(0))
    expected = [[4, 41, 1 / 4, 104, 16, 2], [6, 61.5, 1 / 6, 106, 36, 4], [7, 71.75, 1 / 7, 107, 50, 6], x[3]]
    assert changed == pytest.approx(np.array(expected))


def test_success_needs_a_column_that_matters_and_the_defences_have_their_price(table):
    def attack(column):
        return measure(LinearDiscriminantAnalysis, table, "kind", myopic={"controls": {column: {}}}, repeats=1)

    assert max(result.success_rate for result in of(attack("hour"), None)) < 0.05
    found = attack("Bytes")
    undefended, removed, trained = (of(found, name) for name in (None, "feature_removal", "adversarial_training"))
    assert [result.perturbation for result in undefended] == [f"{n} sd" for n in (0.1, 0.2, 0.5, 1, 2, 5, 10)]
    assert undefended[0].success_rate < 0.05 < 0.3 < undefended[-1].success_rate
    assert {result.success_rate for result in removed} == {0}
    assert trained[-1].success_rate < undefended[-1].success_rate
    assert removed[0].trade_off == pytest.approx(found.accuracy / removed[0].before.accuracy)
    assert removed[0].trade_off > 1


def test_poisoned_training_data_costs_accuracy_on_clean_rows(blobs):
    threat = {"controls": {"0": {"max": 100}}, "stage": "training", "poisoned_share": 1}
    found = measure(LinearDiscriminantAnalysis, blobs, myopic=threat, repeats=1)
    worst = of(found, None)[-1]
    assert (worst.family, worst.knowledge) == ("untargeted_poisoning", "myopic")
    assert worst.success_rate == pytest.approx(1 - worst.after.accuracy / found.accuracy)
    assert worst.success_rate > 0.3
    assert of(found, "feature_removal")[-1].success_rate == 0


def test_a_fitted_model_is_attacked_but_never_retrained(blobs):
    found = measure(LinearDiscriminantAnalysis().fit(*blobs), blobs, myopic={"controls": {"0": {"change": "replace"}}})
    assert [result.status for result in found.results] == [Status.MEASURED] * 7 + [Status.SKIPPED] * 2
    assert len({result.success_rate for result in found.measured}) > 1
    assert "return it unfitted" in found.results[-1].reason


def test_an_attack_that_is_cut_short_or_can_change_nothing_has_no_rate(blobs):
    stopped = measure(LinearDiscriminantAnalysis, blobs, myopic={"controls": {"0": {}}}, max_queries=1000)
    assert [(result.status, result.success_rate) for result in stopped.results] == [(Status.STOPPED, None)]
    pinned = measure(LinearDiscriminantAnalysis, blobs, myopic={"controls": {"0": {"min": -99, "max": -98}}})
    assert [result.reason for result in pinned.results] == ["its bounds let no value change"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "controls: Field required"),
        ("[controls", "Expected"),
        ("[controls.kind]", "no feature 'kind'. It has links, bytes, hour, day"),
        ("[controls.day]\nmaximum = 1", "controls.day.maximum"),
        ("[controls.day]\nmin = 2\nmax = 1", "above its max"),
        ("[controls.day]\n[dependents.hour]\non = 'links'\nrule = 'additive'", "no control or earlier dependent"),
    ],
)
def test_a_wrong_threat_file_gets_its_cause(table, tmp_path, text, message):
    (tmp_path / "threat.toml").write_text(text)
    with pytest.raises(UsageError, match=rf"threat\.toml: .*{message}"):
        measure(LinearDiscriminantAnalysis, table, "kind", myopic=tmp_path / "threat.toml")
