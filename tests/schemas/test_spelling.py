import pytest
from attackbase.schemas import spelling, vocabulary
from attackbase.schemas.errors import UsageError
from attackbase.schemas.spelling import parse_value
from attackbase.schemas.vocabulary import DataType, Domain, Family, Knowledge, Role


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("CV", Domain.VISION),
        (" Computer  Vision ", Domain.VISION),
        ("white-box", Knowledge.WHITE_BOX),
        ("White–Box", Knowledge.WHITE_BOX),
        ("blackbox", Knowledge.BLACK_BOX),
        ("grey box", Knowledge.GRAY_BOX),
        ("defense", Role.DEFENCE),
        ("MIA", Family.MEMBERSHIP_INFERENCE),
        ("targeted poisoning", Family.TARGETED_POISONING),
        (Family.EVASION, Family.EVASION),
    ],
)
def test_values_are_read_as_people_type_them(text, value):
    assert parse_value(type(value), text) is value


@pytest.mark.parametrize(
    ("enum_class", "text", "message"),
    [
        (Family, "evasoin", "unknown family 'evasoin'. Did you mean 'evasion'?"),
        (Domain, "computer vison", "Did you mean 'vision'?"),
        (Family, "poisoning", "'untargeted_poisoning' or 'targeted_poisoning' or 'model_poisoning'?"),
        (DataType, "zzz", "unknown data type 'zzz'. Valid values: image, video"),
        (Domain, "", "unknown domain ''. Valid values: vision"),
    ],
)
def test_a_mistyped_value_gets_the_nearest_one_named(enum_class, text, message):
    with pytest.raises(UsageError) as raised:
        parse_value(enum_class, text)
    assert message in str(raised.value)


def test_every_alias_leads_to_its_own_value_and_hides_no_other():
    for class_name, aliases in spelling._aliases().items():
        enum_class = getattr(vocabulary, class_name)
        for value, names in aliases.items():
            assert {parse_value(enum_class, name) for name in names} == {enum_class(value)}
        assert [parse_value(enum_class, value) for value in enum_class] == list(enum_class)
