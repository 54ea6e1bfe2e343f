"""Lists an assessment's inputs, so that it can be reproduced."""

import shlex

from ...scoring.risk.model import Formulas
from ...scoring.risk.results import Assessment


def origin(assessment: Assessment) -> list[tuple[str, str]]:
    made = assessment.provenance
    files = [
        f"{profile.label}: "
        + (f"{profile.file_name}, SHA-256 {profile.sha256}" if profile.file_name else "given in code")
        for profile in assessment.profiles
    ]
    command = _command(assessment)
    return [
        *(("Profile", file) for file in files),
        *(("What if", change) for change in made.what_if),
        (
            "Catalogue",
            f"version {made.catalogue_version}, a reconstruction of FRAME's, SHA-256 {made.catalogue_sha256}",
        ),
        ("Data", f"papers with a rate: {made.n_papers:,}, SHA-256 {made.evidence_sha256}"),
        ("Formulas", made.formulas.value),
        ("Ids", f"{'; '.join(made.editions.values())}. Their alignment is model-labelled, not official."),
        ("Program", f"attackbase {made.attackbase_version}"),
        *([("Command", command)] if command else []),
    ]


def _command(assessment: Assessment) -> str | None:
    made = assessment.provenance
    files = [profile.file_name for profile in assessment.profiles if profile.file_name]
    if len(files) < len(assessment.profiles):
        return None
    flags = [f"--set={name}={answer}" for name, answer in made.overrides.items()]
    flags += ["--retrain"] * made.is_retrained + ["--formulas=paper"] * (made.formulas is Formulas.PAPER)
    # A file's name must not be read as a flag.
    return shlex.join(["attackbase", "assess", *(f"./{name}" if name[0] == "-" else name for name in files), *flags])
