class: GalaxyWorkflow
label: Lipoproteins of a bacterium
doc: Predict signal peptides, and keep the rows of the lipoproteins.
license: MIT
inputs:
  proteome:
    type: data
    format: fasta
outputs:
  lipoproteins:
    outputSource: keep/out_file1
  report:
    outputSource: predict/report
steps:
  predict:
    tool_id: tsignal
    in:
      proteins: proteome
    state:
      organism: gram-negative
      model: {source: built_in, built_in: default}
      threshold: 0.5
      topology: false
      extras: [report]
  keep:
    tool_id: Filter1
    in:
      input: predict/table
    state:
      cond: c2=='LIPO' or c2=='TATLIPO'
      header_lines: 1
