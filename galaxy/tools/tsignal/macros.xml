<macros>
    <token name="@TOOL_VERSION@">0.1.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">26.0</token>
    <!-- The image that containers/Containerfile builds. A job configuration can override it. -->
    <token name="@IMAGE@">tsignal:@TOOL_VERSION@-cpu</token>
    <token name="@MODEL_FORMAT@">1</token>
    <xml name="requirements">
        <requirements>
            <requirement type="package" version="@TOOL_VERSION@">tsignal-plugin</requirement>
            <container type="docker">@IMAGE@</container>
        </requirements>
        <version_command>tsignal --version</version_command>
    </xml>
    <xml name="citations">
        <citations>
            <citation type="doi">10.1093/bioinformatics/btad228</citation>
            <citation type="doi">10.1038/s41587-021-01156-3</citation>
            <citation type="doi">10.1126/science.ade2574</citation>
            <citation type="doi">10.1016/j.jmb.2004.05.028</citation>
        </citations>
    </xml>
</macros>
