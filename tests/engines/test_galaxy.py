"""The tool, the data manager, the job configuration and the workflow, in a real Galaxy."""

import subprocess
import time

import pytest
from galaxy_server import start_galaxy
from support import EXAMPLE, KNOWN, ROOT, rows, send_default, serve, site_registry

AWKWARD = """it's "a; b" $(touch hacked)"""


@pytest.fixture(scope="module")
def galaxy(tmp_path_factory, engines, search_path):
    folder = tmp_path_factory.mktemp("galaxy")
    with serve(send_default) as (url, asked):
        site = site_registry(folder / "site.json", url, "accurate")
        with start_galaxy(
            folder, engines / "galaxy", search_path, TSIGNAL_REGISTRY=str(site)
        ) as galaxy:
            galaxy.downloads = asked
            galaxy.history = galaxy.api("histories", {"name": "plain"})["id"]
            galaxy.proteins = galaxy.upload(galaxy.history, AWKWARD, EXAMPLE.read_text())
            yield galaxy


def run_tool_tests(galaxy, engines, tool):
    command = [
        engines / "galaxy/bin/galaxy-tool-test",
        "-u",
        galaxy.url,
        "-k",
        galaxy.key,
        "-a",
        galaxy.key,
        "-t",
        tool,
    ]
    done = subprocess.run(
        [*command, "--parallel-tests", "2"], cwd=galaxy.folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_lint_is_clean(engines):
    tools = [
        ROOT / "galaxy/tools/tsignal/tsignal.xml",
        ROOT / "galaxy/data_manager/tsignal_fetch.xml",
    ]
    subprocess.run(
        [engines / "planemo/bin/planemo", "lint", "--fail_level", "warn", *tools], check=True
    )


def test_the_tool_then_the_data_manager(galaxy, engines):
    assert galaxy.api("tool_data/tsignal_models")["fields"] == []
    assert "Passed tool tests (3)" in run_tool_tests(galaxy, engines, "tsignal")
    assert "Passed tool tests (1)" in run_tool_tests(galaxy, engines, "tsignal_fetch")
    assert [row[0] for row in galaxy.api("tool_data/tsignal_models")["fields"]] == ["accurate"]

    inputs = {
        "proteins": galaxy.proteins,
        "model|source": "downloaded",
        "model|entry": "accurate",
        "extras": None,
    }
    job = galaxy.run(galaxy.history, "tsignal", inputs)
    assert "model accurate" in job["tool_stderr"] and len(galaxy.downloads) == 3
    assert [row["id"] for row in rows(galaxy.text(job["outputs"]["table"]))] == list(KNOWN)
    assert "hacked" not in job["command_line"] and not list(galaxy.folder.rglob("hacked"))


@pytest.mark.parametrize(
    ("engine", "flag", "image"),
    [
        ("docker", "--gpus all", "tsignal:0.1.0-cuda"),
        ("apptainer", "--nv", "tsignal-0.1.0-cuda.sif"),
    ],
)
def test_the_gpu_environments(galaxy, engine, flag, image):
    history = galaxy.api("histories", {"name": f"gpu_{engine}"})["id"]
    galaxy.run(history, "tsignal", {"proteins": galaxy.proteins, "extras": None})
    (call,) = [
        line
        for line in (galaxy.folder / f"{engine}.calls").read_text().splitlines()
        if "/bin/sh" in line
    ]
    assert flag in call and image in call


def test_the_example_workflow(galaxy):
    workflow = {"yaml_content": (ROOT / "galaxy/lipoproteins.gxwf.yml").read_text()}
    workflow = galaxy.api("workflows", {"workflow": workflow})["id"]
    request = {
        "history_id": galaxy.history,
        "inputs": {"proteome": galaxy.proteins},
        "inputs_by": "name",
    }
    invocation = galaxy.api(f"workflows/{workflow}/invocations", request)["id"]
    for _ in range(200):
        if output := galaxy.api(f"invocations/{invocation}")["outputs"].get("lipoproteins"):
            break
        time.sleep(0.5)
    galaxy.wait(galaxy.api(f"datasets/{output['id']}")["creating_job"])
    assert [row["id"] for row in rows(galaxy.text(output))] == ["P69776"]
