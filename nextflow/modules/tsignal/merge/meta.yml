name: tsignal_merge
description: Join the chunks' predictions in input order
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
  - chunks:
      type: file
      description: Each chunk-N.faa with its chunk-N.jsonl
      pattern: chunk-*
      ontologies: []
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
  counts:
  - - meta:
        type: map
        description: 'Sample information, such as [id: ''ecoli'']'
    - '*.counts.json':
        type: file
        description: The number of proteins of each type
        pattern: '*.counts.json'
        ontologies:
        - edam: http://edamontology.org/format_3464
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
