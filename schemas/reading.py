"""A reading: what an extractor says about a paper. It points at numbers and never holds one.

Tables, sentences, rows, columns, attacks and the numbers within a cell or sentence all count from 0.
"""

from enum import StrEnum, auto

from pydantic import BaseModel, ConfigDict

from .vocabulary import (
    Adaptivity,
    AdversaryRole,
    Architecture,
    Capability,
    DataKnowledge,
    DataType,
    Defence,
    Domain,
    Family,
    Feedback,
    Interaction,
    Knowledge,
    Metric,
    Mode,
    Role,
    Task,
)


class Scale(StrEnum):
    """How to read a number that has no percent sign of its own."""

    PERCENT = auto()
    FRACTION = auto()
    COUNT = auto()  # "9/10" or "9 out of 10"; the selection points at the 9


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Attack(_Part):
    """An attack that the authors ran. Each makes a record, whether or not a number is selected for it."""

    family: Family
    knowledge: Knowledge
    domain: Domain
    mode: Mode = Mode.DIGITAL
    feedback: Feedback = Feedback.UNSTATED
    method: str | None = None
    task: Task | None = None
    data_type: DataType | None = None
    architecture: Architecture | None = None
    is_targeted: bool | None = None
    is_clean_label: bool | None = None
    is_own: bool | None = None
    perturbation_budget: str | None = None
    query_budget: str | None = None
    adversary_role: AdversaryRole | None = None
    capability: Capability | None = None
    adaptivity: Adaptivity | None = None
    interaction: Interaction | None = None
    data_knowledge: DataKnowledge | None = None


class CleanCells(_Part):
    """Clean values in a table.

    `rows` and `columns` each hold no index (the selected cell's own), one index for all selected cells,
    or one index for each of the selection's rows or columns.
    """

    table: int
    rows: tuple[int, ...] = ()
    columns: tuple[int, ...] = ()
    number: int = 0
    scale: Scale = Scale.PERCENT


class CleanInText(_Part):
    sentence: int
    number: int
    scale: Scale = Scale.PERCENT


class _Selection(_Part):
    attack: int
    metric: Metric
    scale: Scale = Scale.PERCENT
    clean: CleanCells | CleanInText | None = None
    defence: Defence = Defence.NONE
    # For what the row and column headers do not name themselves.
    method: str | None = None
    target_model: str | None = None
    dataset: str | None = None


class TableSelection(_Selection):
    """Every cell where these rows and columns cross."""

    table: int
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    number: int = 0  # which number of a cell such as "91.2/88.0"


class TextSelection(_Selection):
    sentence: int
    number: int


Selection = TableSelection | TextSelection


class Reading(_Part):
    role: Role
    attacks: tuple[Attack, ...] = ()
    selections: tuple[Selection, ...] = ()
