"""An assessment as files: an HTML report and an ATLAS Navigator layer."""

from .atlas import atlas_layer, write_atlas_layer
from .document import write_assessment_report

__all__ = ["atlas_layer", "write_assessment_report", "write_atlas_layer"]
