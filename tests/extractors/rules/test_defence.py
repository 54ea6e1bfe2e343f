import pytest
from attackbase.extractors.rules.defence import defence_in
from attackbase.extractors.rules.profile import Profile
from attackbase.schemas.vocabulary import Role

DEFENDING = Profile(Role.DEFENCE, own_names=("Lid",))


@pytest.mark.parametrize(
    ("text", "defence"),
    [
        ("No defense", "none"),
        ("Undefended", "none"),
        ("ResNet-50 / Standard", "none"),
        ("w/o Lid", "none"),
        ("without adversarial training", "none"),
        ("PGD-AT", "adversarial_training"),
        ("adversarially trained VGG", "adversarial_training"),
        ("JPEG", "other"),
        ("Multi-Krum", "other"),
        ("Lid", "other"),
        ("Ours", "other"),
        ("standard deviation at 10 steps", None),
        ("accuracy with and without the defence", None),
        ("undefended and adversarially trained models", None),
        ("our experiments", None),
    ],
)
def test_defence_in(text, defence):
    assert defence_in(text, DEFENDING) == defence


def test_an_attack_papers_own_name_is_no_defence():
    assert defence_in("Lid (ours)", Profile(Role.ATTACK, own_names=("Lid",))) is None
