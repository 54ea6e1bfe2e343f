from attackbase.extractors.training.primer import primer_teachers


def drawn(seed):
    teachers = primer_teachers(seed, n_rounds=1, real=[])
    return [[(row["metric"], row["value"], row["clean_printed"]) for row in t.results.values()] for t in teachers]


def test_the_seed_decides_the_invented_papers():
    assert drawn(1) == drawn(1) != drawn(2)


def test_each_invented_paper_has_numbers_and_no_result_lies_above_its_clean_value():
    teachers = list(primer_teachers(0, n_rounds=2, real=[]))
    assert all(teacher.examples for teacher in teachers)
    pairs = [
        (each.number.value, float(row["clean_printed"]))
        for teacher in teachers
        for each, row in teacher.results.items()
        if row["clean_printed"] and row["metric"] == "accuracy_under_attack"
    ]
    assert len(pairs) > 20 and all(value <= clean for value, clean in pairs)
