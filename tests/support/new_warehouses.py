"""Hundreds of tests begin with the same new warehouse. The product makes it once, and the later ones get a copy."""

import shutil
from contextlib import contextmanager
from unittest.mock import patch

from attackbase.warehouse import publish, starter
from attackbase.warehouse.engine import open_file
from attackbase.warehouse.freshness import derivation
from attackbase.warehouse.layout import create_layout
from attackbase.warehouse.publish import _open_draft, create


class NewWarehouses:
    def __init__(self, folder):
        self._folder, self._made = folder, {}

    @contextmanager
    def reused(self):
        with (
            patch("attackbase.flows.state.run.create", self.create),
            patch("attackbase.flows.demo_run.create", self.create),
            patch.multiple(publish, create=self.create, _open_draft=self._open_draft),
        ):
            yield

    def create(self, home, command, *, with_starter):
        key = (with_starter and starter.FOLDER, derivation(home))
        if home.warehouse.exists():
            create(home, command, with_starter=with_starter)
        elif key in self._made:
            home.root.mkdir(parents=True, exist_ok=True)
            shutil.copy(self._made[key], home.warehouse)
        else:
            create(home, command, with_starter=with_starter)
            self._made[key] = shutil.copy(home.warehouse, self._folder / f"{len(self._made)}.duckdb")

    def _open_draft(self, home, draft):
        if home.warehouse.exists():
            return _open_draft(home, draft)
        if not (empty := self._folder / "empty.duckdb").exists():
            with open_file(empty, read_only=False) as db:
                create_layout(db)
        return open_file(shutil.copyfile(empty, draft), read_only=False), None
