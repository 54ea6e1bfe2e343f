import subprocess
import sys

from attackbase import scoring
from attackbase.scoring import risk


def test_the_assessment_is_public():
    assert (scoring.assess, scoring.Assessment, scoring.Profile) == (risk.assess, risk.Assessment, risk.Profile)


def test_estimates_start_without_it():
    code = "import sys, attackbase.cli.app, attackbase.scoring; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert "attackbase.scoring.rates" in loaded
    assert not {"yaml", "attackbase.scoring.risk"} & set(loaded)
