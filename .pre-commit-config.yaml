# Local hooks only: they run the locked tools in .venv, and fetch nothing.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: layers
        name: import layers
        entry: .venv/bin/python -P -m pytest -q tests/test_layers.py -k "not reading_command"
        language: system
        types: [python]
        pass_filenames: false
