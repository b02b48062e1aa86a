name: data_manager_tsignal
owner: tsignal
description: Download models for tsignal
long_description: Fills the tsignal_models data table.
categories:
  - Data Managers
type: unrestricted
