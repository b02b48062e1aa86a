process TSIGNAL_PREDICT {
    tag "${meta.id}"
    label 'process_low'
    label 'process_gpu'
    container "${task.accelerator ? 'tsignal:0.1.0-cuda' : 'tsignal:0.1.0-cpu'}"

    input:
    tuple val(meta), path(fasta, stageAs: 'proteins'), val(organism)
    tuple val(model), path(folder, stageAs: 'model'), path(cache, stageAs: 'cache')

    output:
    tuple val(meta), path('*.tsv'), emit: tsv
    tuple val(meta), path('*.gff3'), emit: gff3
    tuple val(meta), path('*.mature.faa'), emit: mature
    tuple val(meta), path('*.jsonl'), emit: jsonl
    tuple val(meta), path('*.html'), emit: report, optional: true
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def quote = { text -> "'" + text.toString().replace("'", "'\\''") + "'" }
    def prefix = "'./" + (task.ext.prefix ?: meta.id).toString().replace('/', '_').replace("'", "'\\''") + "'"
    """
    tsignal predict proteins \\
        --organism=${quote.call(organism)} \\
        --model=${quote.call(folder ? './model' : model)} ${cache ? '--cache cache' : ''} \\
        --device ${task.accelerator ? 'auto' : 'cpu'} --threads ${task.cpus} \\
        -o ${prefix}.tsv --gff3 ${prefix}.gff3 --mature ${prefix}.mature.faa --jsonl ${prefix}.jsonl \\
        ${args}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        tsignal: \$(tsignal --version | cut -d ' ' -f 2)
    END_VERSIONS
    """

    stub:
    def prefix = "'./" + (task.ext.prefix ?: meta.id).toString().replace('/', '_').replace("'", "'\\''") + "'"
    """
    touch ${prefix}.tsv ${prefix}.gff3 ${prefix}.mature.faa ${prefix}.jsonl

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        tsignal: \$(tsignal --version | cut -d ' ' -f 2)
    END_VERSIONS
    """
}
