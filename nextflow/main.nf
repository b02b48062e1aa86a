#!/usr/bin/env nextflow

include { TSIGNAL_FETCH } from './modules/tsignal/fetch/main'
include { TSIGNAL_MERGE } from './modules/tsignal/merge/main'
include { TSIGNAL_PREDICT } from './modules/tsignal/predict/main'
include { TSIGNAL_SPLIT } from './modules/tsignal/split/main'

// The sample's own name is only ever data. Commands and file names get this ID.
def describe(name, organism) {
    def id = name.replaceAll(/[^A-Za-z0-9._-]/, '_').replaceAll(/^[.-]/, '_').take(150)
    return [id: id, sample: name, organism: organism]
}

def readSheet(sheet, organism) {
    def text = sheet.getText('UTF-8').replaceFirst('^\uFEFF', '').trim()
    def first = text.readLines().find() ?: ''
    def separator = ['\t', ';', ','].find { mark -> first.contains(mark) } ?: ','
    // The pattern is RFC 4180's field. splitCsv does not read a doubled quote.
    def field = java.util.regex.Pattern.compile("(?:^|${separator}) *(?:\"((?:[^\"]|\"\")*)\" *(?=${separator}|\$)|([^${separator}]*))")
    def lines = text.readLines().collect { line ->
        field.matcher(' ' + line).collect { match -> (match[1] == null ? match[2] : match[1].replace('""', '"')).trim() }
    }
    def columns = lines ? lines.head().collect { name -> name.toLowerCase() } : []
    if (!columns.containsAll(['sample', 'fasta'])) {
        error("${sheet}: the first line must name the columns sample, fasta and, if wanted, organism")
    }
    return lines.tail().findAll { cells -> cells.any() }.collect { cells ->
        def row = [columns, cells].transpose().collectEntries()
        if (!row.sample || !row.fasta || cells.drop(columns.size()).any()) {
            error("${sheet}: each row needs a sample and a fasta, and no more cells than the first line: ${cells}")
        }
        def fasta = row.fasta.contains('://') ? row.fasta : sheet.resolveSibling(row.fasta)
        [describe(row.sample, row.organism ?: organism), file(fasta, glob: false, checkIfExists: true)]
    }
}

def readSamples(input, organism) {
    def samples = input ==~ /(?i).*\.[ct]sv/
        ? readSheet(file(input, checkIfExists: true), organism)
        : files(input, checkIfExists: true).toSorted().collect { fasta ->
            [describe(fasta.name.replaceFirst(/(\.[^.]+)?(\.(gz|bz2|xz|zst))?$/, ''), organism), fasta]
        }
    if (!samples) {
        error("${input}: there are no samples")
    }
    def clash = samples.groupBy { sample -> sample[0].id.toLowerCase() }.find { entry -> entry.value.size() > 1 }
    if (clash) {
        error("Samples ${clash.value.collect { sample -> sample[0].sample }} would share the file name ${clash.key}; rename one in a sample sheet")
    }
    return samples
}

def multiqcSection(counts) {
    def section = [
        id: 'tsignal',
        section_name: 'Signal peptides',
        description: 'Proteins by the type of signal peptide that tsignal predicts. OTHER is none.',
        plot_type: 'bargraph',
        pconfig: [id: 'tsignal_types', title: 'tsignal: proteins by type', ylab: 'Proteins'],
        data: counts.toSorted { pair -> pair[0] }.collectEntries(),
    ]
    return groovy.json.JsonOutput.prettyPrint(groovy.json.JsonOutput.toJson(section))
}

workflow {
    if (!params.input) {
        error('Give --input: a FASTA file, a quoted glob, or a sample sheet (.csv)')
    }
    def samples = readSamples(params.input.toString(), params.organism.toString())

    def name = params.model.toString()
    def folder = name.contains('/') ? file(name, type: 'dir', checkIfExists: true) : []
    def cache = params.model_cache ? file(params.model_cache, type: 'dir', checkIfExists: true) : []
    def model = channel.value([name, folder, cache])
    if (params.fetch.toString().toBoolean() && !folder && !cache && !(name in ['default', 'signalp3-nn', 'signalp3-hmm'])) {
        model = TSIGNAL_FETCH(name).cache.map { fetched -> [name, [], fetched] }
    }

    TSIGNAL_SPLIT(channel.fromList(samples), params.chunk_size.toString().toInteger())
    def chunks = TSIGNAL_SPLIT.out.chunks.flatMap { meta, paths ->
        def all = paths instanceof List ? paths : [paths]
        all.collect { chunk -> [[id: "${meta.id}.${chunk.baseName}".toString(), chunk: chunk.baseName, of: all.size(), parent: meta], chunk, meta.organism] }
    }
    TSIGNAL_PREDICT(chunks, model)

    // Sorted, so that -resume sees the same input whichever chunk finished first.
    def predicted = chunks
        .join(TSIGNAL_PREDICT.out.jsonl)
        .map { meta, chunk, _organism, calls -> [groupKey(meta.parent, meta.of), [chunk, calls]] }
        .groupTuple()
        .map { key, pairs -> [key.getGroupTarget(), pairs.flatten().toSorted { path -> path.name }] }
    TSIGNAL_MERGE(predicted)

    TSIGNAL_MERGE.out.counts
        .map { meta, counts -> [meta.sample, new groovy.json.JsonSlurper().parseText(counts.text).counts] }
        .toList()
        .map { counts -> multiqcSection(counts) }
        .collectFile(name: 'tsignal_mqc.json', storeDir: params.outdir, cache: false)
    TSIGNAL_PREDICT.out.versions.first().collectFile(name: 'versions.yml', storeDir: params.outdir)
}
