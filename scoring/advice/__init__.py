"""Words for a system's owner: scenarios, and questions in the system's own terms. None of it moves a score."""

from .rewording import reword_questions
from .scenarios import Scenario, llm_scenarios, template_scenarios

__all__ = ["Scenario", "llm_scenarios", "reword_questions", "template_scenarios"]
