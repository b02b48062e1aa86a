name: tsignal_fetch
description: Download what a tsignal model needs
keywords:
- signal peptide
- secretion
- protein
tools:
- tsignal:
    description: Signal peptide prediction with a protein language model
    doi: 10.1093/bioinformatics/btad228
    licence:
    - MIT
    identifier: ''
input:
- model:
    type: string
    description: A name from `tsignal models list`
output:
  cache:
  - cache:
      type: directory
      description: The downloads, for TSIGNAL_PREDICT
  versions:
  - versions.yml:
      type: file
      description: Software versions
      pattern: versions.yml
      ontologies:
      - edam: http://edamontology.org/format_3750
authors:
- The tsignal developers
maintainers:
- The tsignal developers
