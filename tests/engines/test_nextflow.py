"""The modules and the pipeline, on the real engine."""

import csv
import json
import os
import shutil
import subprocess

import pytest
from support import (
    EXAMPLE,
    KNOWN,
    ROOT,
    TSIGNAL,
    fasta,
    mutants,
    rows,
    send_default,
    serve,
    site_registry,
)

PIPELINE = ROOT / "nextflow" / "main.nf"
AWKWARD = """it's "a; b" $(touch hacked)"""


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/bash\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def nextflow(here, engines, search_path):
    opens = [
        f"--add-opens=java.base/{name}=ALL-UNNAMED"
        for name in (
            "java.lang",
            "java.io",
            "java.nio",
            "java.net",
            "java.util",
            "java.nio.file.spi",
            "sun.nio.fs",
        )
    ]
    jars = [
        "java",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        *opens,
        "-cp",
        f"{engines}/nextflow/*",
        "nextflow.cli.Launcher",
    ]
    engine = ["nextflow"] if shutil.which("nextflow") else jars

    def run(*arguments, main=PIPELINE, **variables):
        (here / "trace").unlink(missing_ok=True)
        environment = {
            "PATH": f"{here}/bin:{search_path}",
            "NXF_HOME": str(here / "home"),
            "NXF_OFFLINE": "true",
            "NXF_DISABLE_CHECK_LATEST": "true",
        }
        command = [
            *engine,
            "run",
            main,
            "-ansi-log",
            "false",
            "-with-trace",
            "trace",
            "--cpus",
            "1",
            *arguments,
        ]
        done = subprocess.run(
            command,
            env=os.environ | environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        print(done.stdout)
        done.tasks = rows((here / "trace").read_text()) if (here / "trace").exists() else []
        return done

    return run


def test_chunks_a_retry_and_resume(nextflow, tsignal, here, engines):
    organisms = {"one": "eukarya", "two": "gram-", AWKWARD: "", "empty": "archaea"}
    with open(
        "sheet.csv", "w", encoding="utf-8-sig", newline=""
    ) as file:  # as a spreadsheet saves it
        csv.writer(file).writerows(
            [
                ["Sample", "fasta", "organism"],
                *([n, f"{n}.faa", o] for n, o in organisms.items()),
                ["", "", ""],
            ]
        )
    for seed, name in enumerate(organisms):
        (here / f"{name}.faa").write_text(
            fasta(enumerate(mutants(0 if name == "empty" else 20, seed=seed)))
        )
    script(
        here / "bin/tsignal",
        f'[ "$1" = predict ] && mkdir "{here}/once" 2>/dev/null && kill -9 $$\nexec '
        f'"{TSIGNAL}" "$@"',
    )
    arguments = ["--input", "sheet.csv", "--chunk_size", "12"]
    first = nextflow(*arguments)
    assert first.returncode == 0
    predictions = sorted(task["exit"] for task in first.tasks if "PREDICT" in task["name"])
    assert predictions == ["0"] * 7 + ["137"]

    for name, organism in organisms.items():
        stem = "it_s__a__b____touch_hacked_" if name == AWKWARD else name
        whole = tsignal(
            "predict",
            f"{name}.faa",
            "--organism",
            organism or "unknown",
            "--mature",
            "m",
            "--gff3",
            "g",
        )
        assert (here / f"results/{stem}.tsv").read_text() == whole.out
        assert (here / f"results/{stem}.mature.faa").read_text() == (here / "m").read_text()
        assert (here / f"results/{stem}.gff3").read_text().splitlines()[2:] == (
            here / "g"
        ).read_text().splitlines()[2:]
        assert (here / f"results/{stem}.html").exists()
    assert not list(here.rglob("hacked"))

    multiqc = [
        engines / "parsers/bin/multiqc",
        "results/tsignal_mqc.json",
        "--no-version-check",
        "--no-ai",
        "-m",
        "custom_content",
    ]
    subprocess.run(multiqc, check=True)
    shown = (here / "multiqc_data/multiqc_data.json").read_text()
    assert (
        "Signal peptides" in (here / "multiqc_report.html").read_text()
        and json.dumps(AWKWARD) in shown
    )

    again = nextflow(*arguments, "-resume")
    assert again.returncode == 0 and [task["status"] for task in again.tasks] == ["CACHED"] * 15


def test_a_nucleotide_sample_fails_by_name(nextflow, here):
    (here / "contigs.fna").write_text(fasta([("c", "ATGC" * 20)]))
    done = nextflow("--input", "*.fna")
    assert done.returncode != 0 and len(done.tasks) == 1
    assert "TSIGNAL_SPLIT (contigs)" in done.stdout and "call genes first" in done.stdout


def test_a_model_is_fetched_once(nextflow, here):
    with serve(send_default) as (url, asked):
        site = site_registry(here / "site.json", url)
        done = nextflow(
            "-profile", "test", "--model", "remote", "--report", "false", TSIGNAL_REGISTRY=str(site)
        )
    assert done.returncode == 0 and len(asked) == 3
    assert [row["id"] for row in rows((here / "results/proteins.tsv").read_text())] == list(KNOWN)
    assert "model remote" in (here / "results/proteins.gff3").read_text()
    assert not list(here.glob("results/*.html"))


@pytest.mark.parametrize(("engine", "flag"), [("docker", "--gpus all"), ("apptainer", "--nv")])
def test_the_gpu_profile(nextflow, here, engine, flag):
    # Stands in for the container engine: it records its arguments and runs the task here.
    script(
        here / "bin" / engine,
        f'echo "$*" >> "{here}/calls"\nwhile [ $# -gt 0 ] && [ "$1" != /bin/bash ]; do shift; '
        'done\nexec "$@"',
    )
    for name in ("cpu.sif", "cuda.sif"):
        (here / name).touch()
    images = (
        ["--image", here / "cpu.sif", "--gpu_image", here / "cuda.sif"]
        if engine == "apptainer"
        else []
    )
    assert nextflow("-profile", f"test,{engine},gpu", "-stub", *images).returncode == 0
    runs = [line for line in (here / "calls").read_text().splitlines() if "/bin/bash" in line]
    cuda = "cuda.sif" if images else "tsignal:0.1.0-cuda"
    assert sorted((cuda in line, flag in line) for line in runs) == [(False, False)] * 2 + [
        (True, True)
    ]


def test_another_pipeline_includes_the_module(nextflow, here):
    (here / "mine.nf").write_text(f"""
        include {{ TSIGNAL_PREDICT }} from '{ROOT}/nextflow/modules/tsignal/predict/main'
        workflow {{
            def model = ['mine', file('{ROOT}/weights_registry/signalp3-hmm'), []]
            TSIGNAL_PREDICT([[id: params.name], file('{EXAMPLE}'), 'eukarya'], model)
        }}
    """)
    assert nextflow("--name", AWKWARD, main="mine.nf").returncode == 0
    (table,) = here.glob("work/*/*/*.tsv")
    assert table.stem == AWKWARD and len(rows(table.read_text())) == len(KNOWN)
    assert "tsignal: 0." in table.with_name("versions.yml").read_text()
