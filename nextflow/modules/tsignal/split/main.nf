process TSIGNAL_SPLIT {
    tag "${meta.id}"
    label 'process_single'
    container 'tsignal:0.1.0-cpu'

    input:
    tuple val(meta), path(fasta, stageAs: 'proteins')
    val size

    output:
    tuple val(meta), path('chunks/*.faa'), emit: chunks
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    """
    tsignal split proteins -o chunks --size ${size.toString().toInteger()}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        tsignal: \$(tsignal --version | cut -d ' ' -f 2)
    END_VERSIONS
    """

    stub:
    """
    mkdir chunks
    touch chunks/chunk-1.faa

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        tsignal: \$(tsignal --version | cut -d ' ' -f 2)
    END_VERSIONS
    """
}
