process TSIGNAL_MERGE {
    tag "${meta.id}"
    label 'process_single'
    container 'tsignal:0.1.0-cpu'

    input:
    tuple val(meta), path(chunks, stageAs: 'chunks/*')

    output:
    tuple val(meta), path('*.tsv'), emit: tsv
    tuple val(meta), path('*.gff3'), emit: gff3
    tuple val(meta), path('*.mature.faa'), emit: mature
    tuple val(meta), path('*.counts.json'), emit: counts
    tuple val(meta), path('*.html'), emit: report, optional: true
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = "'./" + (task.ext.prefix ?: meta.id).toString().replace('/', '_').replace("'", "'\\''") + "'"
    """
    tsignal merge chunks \\
        -o ${prefix}.tsv --gff3 ${prefix}.gff3 --mature ${prefix}.mature.faa --counts ${prefix}.counts.json \\
        ${args}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        tsignal: \$(tsignal --version | cut -d ' ' -f 2)
    END_VERSIONS
    """

    stub:
    def prefix = "'./" + (task.ext.prefix ?: meta.id).toString().replace('/', '_').replace("'", "'\\''") + "'"
    """
    touch ${prefix}.tsv ${prefix}.gff3 ${prefix}.mature.faa
    echo '{"counts": {}}' > ${prefix}.counts.json

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        tsignal: \$(tsignal --version | cut -d ' ' -f 2)
    END_VERSIONS
    """
}
