# The dependencies are listed in pyproject.toml, and pinned in constraints.txt.
name: reglib
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
