<tool id="tsignal" name="tsignal" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>finds signal peptides and their cleavage sites</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <edam_topics>
        <edam_topic>topic_0140</edam_topic>
    </edam_topics>
    <edam_operations>
        <edam_operation>operation_0418</edam_operation>
    </edam_operations>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
ln -s '$proteins' proteins &&
tsignal predict proteins
    --organism '$organism'
    --threshold $threshold
    --threads "\${GALAXY_SLOTS:-1}"
#if $model.source == 'downloaded'
    --model '$model.entry.fields.value'
    --cache '$model.entry.fields.path'
#else
    --model '$model.built_in'
#end if
    $topology
    -o '$table'
#if 'gff3' in $extras
    --gff3 '$gff3'
#end if
#if 'mature' in $extras
    --mature '$mature'
#end if
#if 'peptides' in $extras
    --peptides '$peptides'
#end if
#if 'jsonl' in $extras
    --jsonl '$jsonl'
#end if
#if 'report' in $extras
    --report '$report'
#end if
    ]]></command>
    <inputs>
        <param name="proteins" type="data" format="fasta,fasta.gz,genbank,genbank.gz,embl" label="Proteins" help="Protein FASTA, or GenBank or EMBL with CDS features."/>
        <param argument="--organism" type="select" label="Organism group">
            <option value="unknown" selected="true">Unknown or mixed, as in a metagenome</option>
            <option value="eukarya">Eukarya</option>
            <option value="gram-negative">Gram-negative bacteria</option>
            <option value="gram-positive">Gram-positive bacteria</option>
            <option value="archaea">Archaea</option>
        </param>
        <conditional name="model">
            <param name="source" type="select" label="Model source">
                <option value="built_in" selected="true">Built in</option>
                <option value="downloaded">Downloaded by this Galaxy's administrator</option>
            </param>
            <when value="built_in">
                <param name="built_in" type="select" label="Model">
                    <option value="default" selected="true">default: TSignal, all five types</option>
                    <option value="signalp3-nn">signalp3-nn: SignalP 3.0's networks, Sec/SPI only</option>
                    <option value="signalp3-hmm">signalp3-hmm: SignalP 3.0's hidden Markov model, Sec/SPI only</option>
                </param>
            </when>
            <when value="downloaded">
                <param name="entry" type="select" label="Model">
                    <options from_data_table="tsignal_models">
                        <filter type="static_value" column="version" value="@MODEL_FORMAT@"/>
                        <validator type="no_options" message="No model has been downloaded. Choose a built-in one, or ask the administrator."/>
                    </options>
                </param>
            </when>
        </conditional>
        <param argument="--threshold" type="float" value="0.5" min="0.001" max="1" label="Call a peptide from this probability up" help="Higher misses more peptides and makes fewer false calls."/>
        <param argument="--topology" type="boolean" truevalue="--topology" falsevalue="" label="Label the residues after the cut" help="Inside, membrane or outside, in the GFF3, the JSON and the report. Slower, and not for the SignalP 3.0 models."/>
        <param name="extras" type="select" multiple="true" optional="true" display="checkboxes" label="Outputs beside the table">
            <option value="gff3" selected="true">GFF3 of the peptides and their regions</option>
            <option value="mature">Mature sequences</option>
            <option value="peptides">Peptide sequences</option>
            <option value="jsonl">JSON Lines</option>
            <option value="report">HTML report</option>
        </param>
    </inputs>
    <outputs>
        <data name="table" format="tabular" label="${tool.name} on ${on_string}: table">
            <actions>
                <action name="column_names" type="metadata" default="id,prediction,probability,signal_length,site_probability,OTHER,SP,LIPO,TAT,TATLIPO,PILIN,note"/>
            </actions>
        </data>
        <data name="gff3" format="gff3" label="${tool.name} on ${on_string}: GFF3">
            <filter>extras and 'gff3' in extras</filter>
        </data>
        <data name="mature" format="fasta" label="${tool.name} on ${on_string}: mature sequences">
            <filter>extras and 'mature' in extras</filter>
        </data>
        <data name="peptides" format="fasta" label="${tool.name} on ${on_string}: peptides">
            <filter>extras and 'peptides' in extras</filter>
        </data>
        <data name="jsonl" format="txt" label="${tool.name} on ${on_string}: JSON Lines">
            <filter>extras and 'jsonl' in extras</filter>
        </data>
        <data name="report" format="html" label="${tool.name} on ${on_string}: report">
            <filter>extras and 'report' in extras</filter>
        </data>
    </outputs>
    <tests>
        <test expect_num_outputs="6">
            <param name="proteins" value="proteins.fasta" ftype="fasta"/>
            <param name="organism" value="eukarya"/>
            <param name="topology" value="true"/>
            <param name="extras" value="gff3,mature,peptides,jsonl,report"/>
            <output name="table" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="3"/>
                    <has_text_matching expression="P01308\tSP\t[\d.]+\t24\t"/>
                    <has_text_matching expression="P0CG48\tOTHER\t"/>
                </assert_contents>
                <metadata name="columns" value="12"/>
            </output>
            <output name="gff3" ftype="gff3">
                <assert_contents>
                    <has_text_matching expression="signal_peptide\t1\t24\t"/>
                    <has_text text="Name=outside"/>
                </assert_contents>
            </output>
            <output name="mature" ftype="fasta">
                <assert_contents>
                    <has_line_matching expression="FVNQHLCGSH.*"/>
                </assert_contents>
            </output>
            <output name="peptides" ftype="fasta">
                <assert_contents>
                    <has_line line="MALWMRLLPLLALLALWGPDPAAA"/>
                </assert_contents>
            </output>
            <output name="jsonl" ftype="txt">
                <assert_contents>
                    <has_n_lines n="2"/>
                </assert_contents>
            </output>
            <output name="report" ftype="html">
                <assert_contents>
                    <has_text text="P01308"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="2">
            <param name="proteins" value="proteins.fasta.gz" ftype="fasta.gz"/>
            <param name="organism" value="eukarya"/>
            <conditional name="model">
                <param name="source" value="built_in"/>
                <param name="built_in" value="signalp3-nn"/>
            </conditional>
            <output name="table" ftype="tabular">
                <assert_contents>
                    <has_text_matching expression="P01308\tSP\t"/>
                </assert_contents>
            </output>
            <assert_stderr>
                <has_text text="model signalp3-nn"/>
            </assert_stderr>
        </test>
        <test expect_failure="true" expect_exit_code="2">
            <param name="proteins" value="nucleotides.fasta" ftype="fasta"/>
            <assert_stderr>
                <has_text text="call genes first"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

tsignal reads the first 70 residues of each protein, and predicts whether it starts with a signal
peptide, of which type, and where the peptide is cut.

======= ==========================================
OTHER   No signal peptide
SP      Sec/SPI, the only type in eukaryotes
LIPO    Sec/SPII, a lipoprotein
TAT     Tat/SPI, a twin-arginine peptide
TATLIPO Tat/SPII
PILIN   Sec/SPIII, a pilin-like peptide
======= ==========================================

**The table** has a row per protein, in input order. ``signal_length`` counts the residues before
the cut, and ``site_probability`` is the chance of that exact cut, given the type. ``note`` marks
fragments and anything else that makes a call need care.

**What a call does not tell**

A probability is not a secretion yield. Membrane helices past residue 70 and GPI anchors go unseen,
so a protein with a peptide may still stay in a membrane.

**The report** draws itself with JavaScript. If it shows no charts here, download it and open it.
    ]]></help>
    <expand macro="citations"/>
</tool>
