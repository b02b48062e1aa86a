<tool id="tsignal_fetch" name="tsignal model fetcher" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" tool_type="manage_data" profile="@PROFILE@" license="MIT">
    <description>downloads a model for tsignal</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
mkdir -p '$out_file.extra_files_path' &&
tsignal models fetch '$model' --cache '$out_file.extra_files_path' &&
cp '$row' '$out_file'
    ]]></command>
    <configfiles>
        <configfile name="row">{"data_tables": {"tsignal_models": [{"value": "$model", "name": "$model", "version": "@MODEL_FORMAT@", "path": "."}]}}</configfile>
    </configfiles>
    <inputs>
        <param name="model" type="text" value="accurate" optional="false" label="Model" help="accurate, or a name in this site's own registry.">
            <sanitizer invalid_char="">
                <valid initial="string.ascii_letters,string.digits">
                    <add value="_"/>
                    <add value="."/>
                    <add value="+"/>
                    <add value="-"/>
                </valid>
            </sanitizer>
            <validator type="regex" message="Letters, digits, and . _ + - after the first.">^[A-Za-z0-9][A-Za-z0-9_.+-]*$</validator>
        </param>
    </inputs>
    <outputs>
        <data name="out_file" format="data_manager_json"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="model" value="accurate"/>
            <output name="out_file">
                <assert_contents>
                    <has_text text="tsignal_models"/>
                    <has_text text="accurate"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
Downloads what a model needs, checks it by SHA-256, and adds it to the ``tsignal_models`` table.
For ``accurate``, that is the ESM-2 150M encoder: 595 MB from huggingface.co.
    ]]></help>
    <expand macro="citations"/>
</tool>
