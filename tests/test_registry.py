"""Downloads, against a server on loopback, and model folders."""

import json
import shutil
import stat
import subprocess
import threading

import pytest
from support import DEFAULT, EXAMPLE, ROOT, TSIGNAL, rows, send_default, serve, site_registry

SITE = ["--registry", "site.json", "--cache", "cache"]


def test_what_ships_matches_the_registry(tsignal):
    code, out, _ = tsignal("models", "verify", "--cache", "cache")
    listed = {line.split("\t")[2] for line in out.splitlines()}
    assert code == 0
    assert listed >= {str(path) for path in (ROOT / "weights_registry").glob("*/*.safetensors")}
    status = {
        row["name"]: row["status"]
        for row in rows(tsignal("models", "list", "--cache", "cache").out)
    }
    assert (status["default"], status["accurate"]) == ("ready", "not fetched")


def test_download_then_offline(tsignal, here, monkeypatch):
    with serve(send_default) as (url, _):
        site_registry(here / "site.json", url)
        assert "downloading" in tsignal("models", "fetch", "remote", *SITE).err
    weights = next(here.glob("cache/*/network-0.safetensors"))
    assert stat.S_IMODE(weights.stat().st_mode) == stat.S_IMODE((here / "site.json").stat().st_mode)
    before = {path: path.stat().st_mtime_ns for path in here.glob("cache/**/*")}
    monkeypatch.setenv("TSIGNAL_CACHE", "cache")
    monkeypatch.setenv("TSIGNAL_REGISTRY", "site.json")
    assert tsignal("predict", EXAMPLE, "--model", "remote").out == tsignal("predict", EXAMPLE).out
    assert before == {path: path.stat().st_mtime_ns for path in here.glob("cache/**/*")}

    weights.write_bytes(b"damaged")
    code, out, _ = tsignal("models", "verify")
    assert code == 2 and "remote\tdamaged" in out
    assert (
        "tsignal models fetch remote --cache DIR"
        in tsignal("predict", EXAMPLE, "--model", "remote").err
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda data: data[:100], "cannot download"), (lambda data: data[::-1], "SHA-256")],
)
def test_a_bad_download_is_not_kept(tsignal, here, change, message):
    with serve(lambda handler: send_default(handler, change)) as (url, _):
        site_registry(here / "site.json", url)
        code, _, err = tsignal("models", "fetch", "remote", *SITE)
    assert code == 2 and message in err
    assert {path.name for path in here.glob("cache/*/*")} <= {".lock"}


def test_four_jobs_download_once_after_a_killed_one(here):
    stalled, killed = threading.Event(), threading.Event()

    def respond(handler):
        if killed.is_set():
            return send_default(handler)
        send_default(handler, lambda data: data[:10])
        stalled.set()
        killed.wait(60)

    with serve(respond) as (url, asked):
        site_registry(here / "site.json", url)
        with subprocess.Popen([TSIGNAL, "models", "fetch", "remote", *SITE]) as victim:
            assert stalled.wait(60)
            victim.kill()
        killed.set()
        asked.clear()
        command = [TSIGNAL, "predict", EXAMPLE, "--model", "remote", *SITE]
        jobs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
        (table,) = {job.communicate()[0] for job in jobs}
    assert rows(table)[0]["signal_length"] == "24"
    assert len(asked) == len(set(asked)) == 3
    assert not list(here.glob("cache/*/tmp*"))


def test_a_folder_and_a_site_registry(tsignal, here):
    shutil.copytree(DEFAULT, "mine")
    expected = tsignal("predict", EXAMPLE).out
    assert tsignal("predict", EXAMPLE, "--model", "mine").out == expected
    assert tsignal("models", "add", "ours", "mine", "--registry", "site.json").code == 0
    assert tsignal("predict", EXAMPLE, "--model", "ours", *SITE).out == expected
    assert tsignal("models", "add", "../up", "mine", "--registry", "site.json").code == 2

    weights = here / "mine" / "network-0.safetensors"
    weights.write_bytes(weights.read_bytes()[:-2] + b"\1\2")
    for model in ("mine", "ours"):
        code, _, err = tsignal("predict", EXAMPLE, "--model", model, *SITE)
        assert code == 2 and "network-0.safetensors: damaged" in err and EXAMPLE.name not in err


def test_a_later_format_says_so(tsignal, here):
    (here / "config.json").write_text(json.dumps({"format_version": 2}))
    assert "format 2 and this tsignal reads 1" in tsignal("predict", EXAMPLE, "--model", ".").err
