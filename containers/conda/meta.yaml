package:
  name: tsignal-plugin
  version: 0.1.0

source:
  git_url: ../..

build:
  noarch: python
  number: 0
  script: python -m pip install . --no-deps --no-build-isolation
  entry_points:
    - tsignal = tsignal_plugin.cli:run

requirements:
  host:
    - python >=3.11
    - pip
    - setuptools >=77
  run:
    - python >=3.11
    - biopython >=1.85
    - filelock >=3.13
    - matplotlib-base >=3.8
    - numpy >=2
    - platformdirs >=4
    - pooch >=1.8
    - pydantic >=2.7
    - pytorch >=2.8
    - safetensors >=0.4.5
    - tqdm >=4.66
    - transformers >=4.56
    - xopen >=2.1

test:
  source_files:
    - examples/proteins.faa
  commands:
    - tsignal models verify
    - tsignal predict examples/proteins.faa

about:
  summary: Find signal peptides in proteins, their types and their cleavage sites
  license: MIT
  license_file: LICENSE
