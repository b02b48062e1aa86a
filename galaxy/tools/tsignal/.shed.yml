name: tsignal
owner: tsignal
description: Find signal peptides and their cleavage sites
long_description: |
  tsignal predicts whether a protein has a signal peptide, which of five types it is, and where it
  is cut. It works offline with its built-in models.
categories:
  - Sequence Analysis
  - Proteomics
type: unrestricted
