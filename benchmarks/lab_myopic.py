"""The myopic attacks of "Wild Networks" on DeepSlice and ElasticMon.

Usage: python -P benchmarks/lab_myopic.py FOLDER, which holds deepslice.csv.gz and elasticmon.csv.gz.

Differences from the paper: the split is 75:25 rather than 90:10. DeepSlice is cut to 8,000 rows, and its network is a
small perceptron. Its delay budget and loss rate are codes that may not be in order of size, so the delay budget is
changed in every way. ElasticMon is one preprocessed trace of 6,532 rows rather than 27,000 raw ones, and its forest
classifies the CQI rather than regressing it.
"""

import itertools
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import polars
from attackbase.lab import measure
from attackbase.lab.data import load_data
from attackbase.lab.subject import prepare
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

NO_BOUND = {"max": 1e15}
PACKETS, BYTES = {"pdcpStats_pktRx": NO_BOUND}, {"pdcpStats_pktRxBytes": NO_BOUND}
ARRIVALS = {"pdcpStats_pktRxAiat": {"on": "pdcpStats_pktRx", "rule": "inverse", "min": 0}}
INSIDER = "success even at low intensities; trade-off of training 1.00"
DEEPSLICE_ROWS = 8000
# Each with what the paper found.
DEEPSLICE = [
    ({"controls": {"Day": {}, "Hour": {}}}, "no success"),
    ({"controls": {"PacketDelayBudget": {}}}, INSIDER),
    ({"controls": {"PacketDelayBudget": NO_BOUND}}, INSIDER),
    ({"controls": {"PacketDelayBudget": {"change": "decrease"}}}, INSIDER),
    ({"controls": {"PacketDelayBudget": {"change": "replace"}}}, INSIDER),
    ({"controls": {"PacketLossRate": {}}}, "no success"),
]
ELASTICMON = [
    (
        {"controls": {"rsrp": {"change": "replace"}}, "dependents": {"rsrq": {"on": "rsrp", "rule": "observed"}}},
        "a large loss; trade-offs 1.00 (removal) and 1.01 (training)",
    ),
    ({"controls": BYTES}, "no effect; trade-offs 1.01"),
    ({"controls": PACKETS, "dependents": ARRIVALS}, "no effect; trade-offs 1.01"),
    ({"controls": PACKETS | BYTES, "dependents": ARRIVALS}, "some loss at low intensities; trade-offs 1.01"),
]
ELASTICMON_FEATURES = {
    "rsrq",
    "rsrp",
    "macStats_phr",
    *(f"macStats_total{what}{way}" for what in ("Prb", "Pdu", "Tbs") for way in ("Dl", "Ul")),
    *(f"pdcpStats_{what}" for what in ("pktRxSn", "pktRx", "pktRxBytes", "pktTxSn", "pktRxAiat", "pktTxAiat", "sfn")),
}


def compare(model: Any, data: tuple[Any, Any], scenarios: list[tuple[dict, str]]) -> None:
    for threat, paper in scenarios:
        found = measure(model, data, myopic=threat, repeats=1)
        print(f"\n{threat['controls']}, accuracy {found.accuracy:.3f}. The paper: {paper}")
        for defence, group in itertools.groupby(found.results, lambda result: result.defence):
            results = list(group)
            rates = " ".join(f"{result.success_rate:6.1%}" for result in results)
            print(f"  {defence or 'undefended':22}{rates}", f"trade-off {results[0].trade_off:.2f}" if defence else "")


def every_day_and_hour(model: Any, data: tuple[Any, Any]) -> None:
    subject = prepare(model, load_data(data, None), seed=0)
    right = subject.test.take(subject.model.predict(subject.test.x) == subject.test.y)
    columns, x, n_wrong = [right.position("Day"), right.position("Hour")], right.x.copy(), 0
    pairs = np.unique(subject.data.x[:, columns], axis=0)
    for pair in pairs:
        x[:, columns] = pair
        n_wrong += (subject.model.predict(x) != right.y).sum()
    print(f"\nAll {len(pairs)} pairs of day and hour on {len(right):,} rows: {n_wrong} successes. The paper: 0")


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    print("Success at each of the seven intensities or draws")
    slices = polars.read_csv(folder / "deepslice.csv.gz").sample(DEEPSLICE_ROWS, seed=0)
    data = slices.drop("target"), slices["target"]
    network = make_pipeline(StandardScaler(), MLPClassifier((32, 16), max_iter=40, random_state=0))
    compare(network, data, DEEPSLICE)
    every_day_and_hour(network, data)
    trace = polars.read_csv(folder / "elasticmon.csv.gz", infer_schema_length=None)
    data = trace.select(sorted(ELASTICMON_FEATURES)), trace["target"]
    compare(RandomForestClassifier(30, random_state=0), data, ELASTICMON)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
