process TSIGNAL_FETCH {
    tag "${model}"
    label 'process_single'
    container 'tsignal:0.1.0-cpu'

    input:
    val model

    output:
    path 'cache', type: 'dir', emit: cache
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def quote = { text -> "'" + text.toString().replace("'", "'\\''") + "'" }
    """
    mkdir cache
    tsignal models fetch --cache cache ${args} -- ${quote.call(model)}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        tsignal: \$(tsignal --version | cut -d ' ' -f 2)
    END_VERSIONS
    """

    stub:
    """
    mkdir cache

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        tsignal: \$(tsignal --version | cut -d ' ' -f 2)
    END_VERSIONS
    """
}
