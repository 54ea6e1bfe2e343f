"""Holds a run's spending under the setting `max_cost`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from ..schemas.errors import AttackbaseError
from ..schemas.settings import Settings
from .calls import Answer, Request
from .prices import price_of


class OverBudgetError(AttackbaseError):
    """The request was not sent, since it might have passed the limit."""


class TooDearError(OverBudgetError):
    """It might pass the limit all by itself. Smaller requests can still be sent."""


@dataclass(slots=True)
class Reservation:
    """It is charged in full, unless the call is known to have cost less."""

    answer: Answer | None = None
    is_free: bool = False


class Budget:
    """Each try of each call first reserves the most that it can cost, so the limit holds with several under way."""

    def __init__(self, settings: Settings, spent: float = 0.0) -> None:
        self._price = price_of(settings)
        self._max_reply_tokens = settings.llm_max_reply_tokens
        self.limit = settings.max_cost if self._price else None
        self.spent = spent  # with what calls of unknown cost may have cost
        self._reserved: list[float] = []
        self._change = asyncio.Condition()

    def charge_for_batch(self, request: Request) -> None:
        worst = self._worst_cost(request, is_batch=True)
        self._check(worst)
        self.spent += worst

    @asynccontextmanager
    async def reserve(self, request: Request) -> AsyncIterator[Reservation]:
        worst, reservation = self._worst_cost(request), Reservation()
        async with self._change:
            await self._change.wait_for(lambda: not self._reserved or self._allows(sum(self._reserved) + worst))
            self._check(worst)
            self._reserved.append(worst)
        try:
            yield reservation
        finally:
            cost = self._price.of_answer(reservation.answer) if self._price and reservation.answer else None
            self.spent += 0.0 if reservation.is_free else worst if cost is None else cost
            self._reserved.remove(worst)
            async with self._change:
                self._change.notify_all()

    def _allows(self, dollars: float) -> bool:
        return self.limit is None or self.spent + dollars <= self.limit

    def _check(self, worst: float) -> None:
        if not self._allows(worst):
            kind = TooDearError if worst > (self.limit or 0) else OverBudgetError
            raise kind(f"stopped at max_cost, since the next call may cost up to ${worst:.2f}")

    def _worst_cost(self, request: Request, *, is_batch: bool = False) -> float:
        return self._price.of(request.max_tokens, self._max_reply_tokens, is_batch=is_batch) if self._price else 0.0
