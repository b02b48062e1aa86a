# Sends tsignal to a GPU container. Merge it into your own job configuration, with your runner.
runners:
  local:
    load: galaxy.jobs.runners.local:LocalJobRunner
    workers: 2

execution:
  default: local
  environments:
    local:
      runner: local
    gpu_docker:
      runner: local
      docker_enabled: true
      docker_sudo: false
      docker_run_extra_arguments: --gpus all
      container_override:
        - {type: docker, shell: /bin/sh, identifier: "tsignal:0.1.0-cuda"}
    gpu_apptainer:
      runner: local
      singularity_enabled: true
      singularity_cmd: apptainer
      singularity_run_extra_arguments: --nv
      container_override:
        - {type: singularity, shell: /bin/sh, identifier: /opt/images/tsignal-0.1.0-cuda.sif}

tools:
  - id: tsignal
    environment: gpu_docker
