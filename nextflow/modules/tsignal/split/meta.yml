name: tsignal_split
description: Cut a set of proteins into chunks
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
- size:
    type: integer
    description: Proteins a chunk
output:
  chunks:
  - - meta:
        type: map
        description: 'Sample information, such as [id: ''ecoli'']'
    - chunks/*.faa:
        type: file
        description: chunk-1.faa and on; at least one
        pattern: chunks/*.faa
        ontologies:
        - edam: http://edamontology.org/format_1929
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
