"""Collusion as plain values, for JSON."""

from typing import Any

from .annotation import Collusion, Link, Step


def as_json(collusion: Collusion, rank: int) -> dict[str, Any]:
    """What ends in one risk."""
    return {
        "links": [_link(link) for link in collusion.links[rank]],
        "chains": [[_link(link) for link in chain] for chain in collusion.chains.get(rank, ())],
    }


def _link(link: Link) -> dict[str, Any]:
    return {
        "first": _step(link.first),
        "second": _step(link.second),
        "verdict": link.verdict,
        "factors": [factor.id for factor in link.factors],
        "gives": link.gives,
        "is_demonstrated": link.is_demonstrated,
        "is_uncertain": link.is_uncertain,
    }


def _step(step: Step) -> dict[str, Any]:
    return {"rank": step.rank, "family": step.attack.family, "attack": step.attack.id, "profile": step.profile.label}
