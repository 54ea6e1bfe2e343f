"""Expands the catalogue's kinds, routes and data into attacks."""

from functools import cache
from typing import Any

from ...schemas.vocabulary import Family, Feedback, Knowledge, Mode, objective_of
from .datafiles import load
from .model import Attack, Mitigation, Need, Source

_TRIGGERS = {Mode.DIGITAL: Need("digital_access"), Mode.PHYSICAL: Need("physical_access")}
_UNTARGETED_IMPACT = "wrong_for_all"


@cache
def attacks() -> tuple[Attack, ...]:
    return tuple(
        _attack(name, kind, variant, source)
        for name, kind in load("catalogue")["kinds"].items()
        for source in Source
        for variant in kind.get(source, ())
    )


def _attack(kind_name: str, kind: dict[str, Any], variant: str, source: Source) -> Attack:
    catalogue, families = load("catalogue"), load("families")
    route_name, _, data_name = variant.partition("+")
    route, data = catalogue["routes"][route_name], catalogue["data"][data_name or "none"]
    family = families["families"][kind["family"]]
    family = family | family.get("routes", {}).get(route_name, {})
    is_training_time = "means" in kind
    needs = [
        *(catalogue["means"][kind["means"]] if is_training_time else ()),
        *kind.get("needs", ()),
        *route["training" if is_training_time else "serving"],
        *data["needs"],
    ]
    modes = () if route_name in kind.get("offline", ()) else map(Mode, kind.get("triggers", ()))
    name = f"{route['name'].capitalize()} {kind['name']}"
    return Attack(
        id=".".join([kind_name, *variant.split("+")]),
        name=f"{name} with {data['name']}" if data_name else name,
        family=Family(kind["family"]),
        title=family["title"],
        summary=f"{kind['what']} {route['how']} {data['how']}".strip(),
        source=source,
        objective=objective_of(Family(kind["family"]), _UNTARGETED_IMPACT not in kind["impacts"]),
        route=route_name,
        data=data_name or "none",
        knowledge=Knowledge(route["knowledge"]),
        feedback=Feedback(route["feedback"]) if "feedback" in route else None,
        is_training_time=is_training_time,
        needs=tuple(Need(*need.split(">=")) for need in needs),
        triggers={mode: _TRIGGERS[mode] for mode in modes} or {Mode.DIGITAL: None},
        impacts=(*kind["impacts"], *route.get("impacts", ())),
        only_for={key: tuple(values) for part in (kind, route) for key, values in part.get("only_for", {}).items()},
        is_mitigated_by_retraining=kind.get("is_mitigated_by_retraining", False),
        atlas_ids=tuple(family["atlas"]),
        nist_ids=tuple(family["nist"]),
        owasp_ids=tuple(family["owasp"]),
        mitigations=tuple(Mitigation(**families["mitigations"][key]) for key in family["mitigations"]),
    )
