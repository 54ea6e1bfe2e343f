"""The verdicts are derived from the factors, and compared with those that the collusion paper prints."""

import re
from dataclasses import replace
from itertools import permutations

import pytest
from attackbase.schemas.vocabulary import Family
from attackbase.scoring.collusion.guideline import Verdict, judge, kind_of, load_tables

FACTORS, KINDS, _ = load_tables()
IN_USE = ("Evsn", "ModExt", "MemInf", "AttInf", "DistInf", "DtRecon")
UNDERIVABLE = ("AttInf", "DistInf")


def verdict(first, second, *knowledge):
    return judge(KINDS[first], KINDS[second], knowledge).verdict


def factors(first, second, *knowledge):
    return [factor.paper for factor in judge(KINDS[first], KINDS[second], knowledge).factors]


def test_poisoning_strengthens_six_of_seven_and_weakens_model_extraction():
    verdicts = {second: verdict("Poisn", second) for second in (*IN_USE, "Discr")}
    assert verdicts.pop("ModExt") is Verdict.WEAKENS
    assert list(verdicts.values()) == [Verdict.STRENGTHENS] * 6


def test_29_of_the_30_pairs_on_a_model_in_use_collude():
    verdicts = {pair: verdict(*pair) for pair in permutations(IN_USE, 2)}
    assert verdicts.pop(UNDERIVABLE) is Verdict.INCONCLUSIVE
    assert list(verdicts.values()) == [Verdict.STRENGTHENS] * 29


def test_nothing_strengthens_poisoning():
    assert {verdict(first, "Poisn") for first in KINDS} == {Verdict.INCONCLUSIVE}


def test_a_verdict_follows_the_factors_and_not_the_experiments():
    inference, make_up = KINDS["AttInf"], KINDS["DistInf"]
    assert judge(inference, replace(make_up, gains_from=["data_makeup"])).verdict is Verdict.STRENGTHENS
    assert judge(inference, replace(make_up, loses_from=["data_makeup"])).verdict is Verdict.WEAKENS
    assert judge(replace(inference, tried_before=["DistInf"]), make_up).verdict is Verdict.INCONCLUSIVE
    torn = replace(make_up, gains_from=["rare_cases"], loses_from=["group_gap"])
    assert judge(KINDS["Poisn"], torn).verdict is Verdict.INCONCLUSIVE


@pytest.mark.parametrize(
    ("first", "knowledge", "expected", "through"),
    [
        ("ModExt", "black_box", Verdict.STRENGTHENS, ["Te3-Shdw", "Te4-Arch"]),
        ("ModExt", "gray_box", Verdict.REDUCED, ["Te3-Shdw"]),
        ("ModExt", "white_box", Verdict.UNNEEDED, ["Te3-Shdw", "Te4-Arch"]),
        ("ModExt", "full_overlap", Verdict.STRENGTHENS, ["Te3-Shdw", "Te4-Arch"]),
        ("DtRecon", "partial_overlap", Verdict.REDUCED, ["Te1-Aux"]),
        ("DistInf", "full_overlap", Verdict.UNNEEDED, ["Te2-Dist"]),
        ("DtRecon", "white_box", Verdict.STRENGTHENS, ["Te1-Aux"]),
        ("Poisn", "full_overlap", Verdict.STRENGTHENS, ["Tr1-Tail", "Tr2-Data"]),
    ],
)
def test_what_the_second_attacker_knows_already_needs_no_partner(first, knowledge, expected, through):
    assert (verdict(first, "MemInf", knowledge), factors(first, "MemInf", knowledge)) == (expected, through)


def test_the_data_names_only_known_things_and_leaves_out_two_families():
    for kind in KINDS.values():
        assert {*kind.raises, *kind.gains_from, *kind.loses_from} <= set(FACTORS)
        assert set(kind.tried_before) <= set(KINDS)
        assert set(kind.families) <= set(Family)
    assert {family for family in Family if not kind_of(family)} == {Family.RESOURCE_LATENCY, Family.PROMPT_INJECTION}


@pytest.fixture
def printed(shared):
    text = next((shared / "seeds").glob("002_*.txt")).read_text(encoding="utf-8")
    return lambda number: [row.split("\t") for row in text.split(f"\nTable {number}: ")[1].split("\n\n")[1].split("\n")]


def test_table_3_as_printed_is_matched_in_7_of_7(printed):
    rows = printed(3)[1:]
    expected = {"Yes": Verdict.STRENGTHENS, "No": Verdict.WEAKENS}
    assert [verdict("Poisn", row[0]) == expected[row[3]] for row in rows] == [True] * 7
    differing = [row[0] for row in rows if factors("Poisn", row[0]) != re.findall(r"Tr\d-\w+", row[2])]
    assert differing == ["DistInf"]  # its Table 1 has three factors there, and its Table 3 two


def test_table_4_as_printed_is_matched_in_29_of_30(printed):
    matches, head = {}, []
    for row in printed(4)[1:]:
        head = row if row[0] else head
        pair = head[0], row[1].split()[0]
        assert head[3] == "Yes"
        matches[pair] = (verdict(*pair), factors(*pair)) == (Verdict.STRENGTHENS, re.findall(r"Te\d-\w+", head[2]))
        assert "[" not in row[1] or pair[1] in KINDS[pair[0]].tried_before
    assert (len(matches), [pair for pair, is_match in matches.items() if not is_match]) == (30, [UNDERIVABLE])


def test_table_9_as_printed_is_matched_in_the_same_29_pairs(printed):
    found = {}
    for second, with_data, _, _, with_model, _, _ in printed(9)[2:]:
        for first in with_data.split(", "):
            found[first, second] = verdict(first, second, "partial_overlap"), verdict(first, second, "full_overlap")
        if with_model in KINDS:
            found[with_model, second] = (
                verdict(with_model, second, "gray_box"),
                verdict(with_model, second, "white_box"),
            )
    assert found.pop(UNDERIVABLE) == (Verdict.INCONCLUSIVE,) * 2
    assert list(found.values()) == [(Verdict.REDUCED, Verdict.UNNEEDED)] * 29
