"""Writes an assessment as a layer for MITRE's ATLAS Navigator."""

import json
from pathlib import Path
from typing import Any

from ...scoring.risk.arithmetic import TOP_SCORE
from ...scoring.risk.results import Assessment, Risk, Variant
from ..files import output_path, replace_file
from .origin import origin

_VERSIONS = {"layer": "4.3", "navigator": "4.6.4"}
_COLOURS = ["#fff5e6", "#f5a54a", "#c8474c"]


def atlas_layer(assessment: Assessment) -> dict[str, Any]:
    """A technique scores as the worst feasible attack that uses it. One that none uses is left out."""
    worst: dict[str, tuple[Risk, Variant]] = {}
    scored = [(risk, variant) for risk in assessment.risks for variant in risk.variants]
    for risk, variant in sorted(scored, key=lambda pair: -pair[1].score):
        for technique in variant.attack.atlas_ids:
            worst.setdefault(technique, (risk, variant))
    # The Navigator hides a sub-technique unless its parent is opened.
    parents = {technique.rpartition(".")[0] for technique in worst if technique.count(".") == 2}
    return {
        "name": f"Risks to {', '.join(dict.fromkeys(profile.system for profile in assessment.profiles))}",
        "description": f"attackbase risk scores, from 0 to {TOP_SCORE}. The metadata says what they were made from.",
        "domain": "atlas-atlas",
        "versions": _VERSIONS,
        "gradient": {"colors": _COLOURS, "minValue": 0, "maxValue": TOP_SCORE},
        "metadata": [{"name": name, "value": value} for name, value in origin(assessment)],
        "techniques": [
            {
                "techniqueID": name,
                **(_scored(*worst[name]) if name in worst else {}),
                "showSubtechniques": name in parents,
            }
            for name in sorted(worst.keys() | parents)
        ],
    }


def _scored(risk: Risk, variant: Variant) -> dict[str, Any]:
    cautions = " A prior is assumed, and is no evidence." * variant.uses_prior
    cautions += " *The rate is borrowed from attackers with other knowledge." * variant.is_rate_borrowed
    return {
        "score": round(variant.score, 2),
        "comment": f"{variant.attack.name}, under risk {risk.rank} of {risk.profile.label}. "
        f"Range {variant.low:.1f} to {variant.high:.1f}. Rate from: {variant.evidence_summary}.{cautions}",
    }


def layer_path(path: Path | str) -> Path:
    return output_path(path, "a layer", ".json")


def write_atlas_layer(assessment: Assessment, path: Path | str) -> Path:
    """Writes the layer as a .json file, and returns its absolute path."""
    path = layer_path(path)
    replace_file(path, json.dumps(atlas_layer(assessment), indent=2) + "\n")
    return path
