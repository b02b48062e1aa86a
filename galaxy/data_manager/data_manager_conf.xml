<data_managers>
    <data_manager tool_file="tsignal_fetch.xml" id="tsignal_fetch">
        <data_table name="tsignal_models">
            <output>
                <column name="value"/>
                <column name="name"/>
                <column name="version"/>
                <column name="path" output_ref="out_file">
                    <move type="directory">
                        <target base="${GALAXY_DATA_MANAGER_DATA_PATH}">tsignal/${value}</target>
                    </move>
                    <value_translation>${GALAXY_DATA_MANAGER_DATA_PATH}/tsignal/${value}</value_translation>
                    <value_translation type="function">abspath</value_translation>
                </column>
            </output>
        </data_table>
    </data_manager>
</data_managers>
