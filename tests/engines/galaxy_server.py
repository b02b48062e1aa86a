"""Start a Galaxy on loopback, with tsignal installed as docs/galaxy.md says."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

import requests
import yaml
from support import ROOT

ADMIN = "admin@example.org"
BOOTSTRAP_KEY = "only-for-this-test"
# The shipped GPU environments, reached by naming a history after one.
RULE = """
def by_history(job):
    return job.history.name if job.history.name.startswith("gpu_") else "local"
"""
# Stands in for a container engine: it records its arguments and runs the job here.
ENGINE = """#!/bin/bash
echo "$*" >> "{record}"
case " $* " in *" /bin/sh "*) ;; *) exit 0 ;; esac
while [ "$1" != /bin/sh ]; do shift; done
exec "$@"
"""


class Galaxy:
    def __init__(self, url, folder):
        self.url, self.folder, self.key = url, folder, BOOTSTRAP_KEY

    def api(self, path, body=None, **more):
        method = "GET" if body is None and not more else "POST"
        response = requests.request(
            method,
            f"{self.url}/api/{path}",
            json=body,
            headers={"x-api-key": self.key},
            timeout=300,
            **more,
        )
        assert response.ok, response.text
        return response.json()

    def wait(self, job):
        for _ in range(600):
            details = self.api(f"jobs/{job}?full=true")
            if details["state"] in ("ok", "error"):
                assert details["state"] == "ok", details
                return details
            time.sleep(0.5)
        raise TimeoutError(job)

    def run(self, history, tool, inputs):
        started = self.api("tools", {"history_id": history, "tool_id": tool, "inputs": inputs})
        return self.wait(started["jobs"][0]["id"])

    def upload(self, history, name, text):
        item = {"src": "pasted", "paste_content": text, "ext": "fasta", "name": name}
        started = self.api(
            "tools/fetch",
            {
                "history_id": history,
                "targets": [{"destination": {"type": "hdas"}, "elements": [item]}],
            },
        )
        self.wait(started["jobs"][0]["id"])
        return {"src": "hda", "id": started["outputs"][0]["id"]}

    def text(self, dataset):
        return requests.get(
            f"{self.url}/api/datasets/{dataset['id']}/display",
            headers={"x-api-key": self.key},
            timeout=60,
        ).text


def configure(folder, environment, search_path, variables):
    ours = folder / "tsignal"
    shutil.copytree(ROOT / "galaxy", ours, symlinks=True)
    (folder / "tool-data").mkdir()
    shutil.copy(
        ours / "tools/tsignal/tool-data/tsignal_models.loc.sample",
        folder / "tool-data/tsignal_models.loc",
    )
    bundled = next(environment.glob("lib/*/site-packages/galaxy/tools/bundled"))
    (folder / "tool_conf.xml").write_text(
        f'<toolbox><tool file="{ours}/tools/tsignal/tsignal.xml"/>'
        f'<tool file="{bundled}/data_source/upload.xml"/><tool '
        f'file="{bundled}/stats/filtering.xml"/></toolbox>'
    )

    (folder / "bin").mkdir()
    for engine in ("docker", "apptainer"):
        (folder / "bin" / engine).write_text(ENGINE.format(record=folder / f"{engine}.calls"))
        (folder / "bin" / engine).chmod(0o755)
    (folder / "tsignal_rules").mkdir()
    (folder / "tsignal_rules/__init__.py").touch()
    (folder / "tsignal_rules/rules.py").write_text(RULE)
    jobs = yaml.safe_load((ours / "job_conf.yml").read_text())
    environments = jobs["execution"]["environments"]
    assert jobs["tools"][0]["environment"] in environments
    environments["local"]["env"] = [{"name": k, "value": v} for k, v in variables.items()]
    jobs["tools"][0]["environment"] = "by_history"
    environments["by_history"] = {
        "runner": "dynamic",
        "type": "python",
        "function": "by_history",
        "rules_module": "tsignal_rules",
    }

    settings = {
        "data_dir": str(folder / "data"),
        "managed_config_dir": str(folder / "data"),
        "tool_config_file": str(folder / "tool_conf.xml"),
        "tool_data_path": str(folder / "tool-data"),
        "tool_data_table_config_path": str(ours / "tools/tsignal/tool_data_table_conf.xml.sample"),
        "data_manager_config_file": str(ours / "data_manager/data_manager_conf.xml"),
        "job_config": jobs,
        "admin_users": ADMIN,
        "bootstrap_admin_api_key": BOOTSTRAP_KEY,
        "id_secret": "only-for-this-test",
        "conda_auto_init": False,
        "dependency_resolvers": [],
        "container_resolvers": [{"type": "explicit"}, {"type": "explicit_singularity"}],
        "enable_celery_tasks": False,
        "database_wal": True,
        "log_level": "INFO",
    }
    (folder / "galaxy.yml").write_text(yaml.safe_dump({"galaxy": settings}))
    path = os.pathsep.join([str(folder / "bin"), str(environment / "bin"), search_path])
    return os.environ | {"PATH": path, "PYTHONPATH": str(folder), "VIRTUAL_ENV": str(environment)}


@contextmanager
def start_galaxy(folder, environment, search_path, **variables):
    variables = configure(folder, environment, search_path, variables)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        environment / "bin/galaxy-web",
        "--config",
        "galaxy.yml",
        "--bind",
        f"127.0.0.1:{port}",
    ]
    with (
        (folder / "galaxy.log").open("w") as log,
        subprocess.Popen(
            command, cwd=folder, env=variables, stdout=log, stderr=log, start_new_session=True
        ) as process,
    ):
        try:
            galaxy = Galaxy(f"http://127.0.0.1:{port}", folder)
            for _ in range(600):
                assert process.poll() is None, (folder / "galaxy.log").read_text()[-3000:]
                try:
                    galaxy.api("version")
                    break
                except requests.ConnectionError:
                    time.sleep(1)
            user = galaxy.api(
                "users", {"username": "admin", "email": ADMIN, "password": BOOTSTRAP_KEY}
            )
            galaxy.key = galaxy.api(f"users/{user['id']}/api_key", {})
            yield galaxy
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
