name: tsignal_predict
description: Find signal peptides, their types and their cleavage sites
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
- - meta:
      type: map
      description: 'Sample information, such as [id: ''ecoli'']'
  - fasta:
      type: file
      description: Protein FASTA, GenBank, EMBL or Swiss-Prot, compressed or not
      pattern: '*'
      ontologies:
      - edam: http://edamontology.org/format_1929
  - organism:
      type: string
      description: eukarya, gram-negative, gram-positive, archaea or unknown
- - model:
      type: string
      description: A name from `tsignal models list`
  - folder:
      type: directory
      description: A model's folder to use instead, or []
  - cache:
      type: directory
      description: Downloads from TSIGNAL_FETCH, or []
output:
  tsv:
  - - meta:
        type: map
        description: 'Sample information, such as [id: ''ecoli'']'
    - '*.tsv':
        type: file
        description: A row per protein
        pattern: '*.tsv'
        ontologies:
        - edam: http://edamontology.org/format_3475
  gff3:
  - - meta:
        type: map
        description: 'Sample information, such as [id: ''ecoli'']'
    - '*.gff3':
        type: file
        description: The peptides and their regions
        pattern: '*.gff3'
        ontologies:
        - edam: http://edamontology.org/format_1975
  mature:
  - - meta:
        type: map
        description: 'Sample information, such as [id: ''ecoli'']'
    - '*.mature.faa':
        type: file
        description: The proteins with a peptide, without it
        pattern: '*.mature.faa'
        ontologies:
        - edam: http://edamontology.org/format_1929
  jsonl:
  - - meta:
        type: map
        description: 'Sample information, such as [id: ''ecoli'']'
    - '*.jsonl':
        type: file
        description: Every field of every prediction
        pattern: '*.jsonl'
        ontologies: []
  report:
  - - meta:
        type: map
        description: 'Sample information, such as [id: ''ecoli'']'
    - '*.html':
        type: file
        description: The report, if ext.args has --report NAME.html
        pattern: '*.html'
        ontologies:
        - edam: http://edamontology.org/format_2331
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
