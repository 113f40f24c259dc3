"""The package runs as it would in the image, on a machine with no container engine.

It needs root, debootstrap and a Debian mirror, so it is run on request:

    ./dev package && ./dev exec pytest tests/deployment

PENSTOCK_BARE_ROOT may name a root that debootstrap has already made. It is not changed.
"""

import json
import os
import re
import shlex
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from support.broker import shared_broker
from support.build import ROOT
from support.cluster import Cluster
from support.lab import Lab
from support.topic import keyed
from support.waiting import wait_until
from support.worker import HTTP

USER = "54321:54321"  # Not in the root's /etc/passwd.
MANIFESTS = ROOT / "docker/kubernetes"


@pytest.fixture
def lab(tmp_path):
    with closing(Lab(Cluster(shared_broker().address), tmp_path)) as lab:
        yield lab


@pytest.fixture
def root(tmp_path):
    """What the image would hold, with a plugin built by the machine's compiler, not by ours."""
    root = tmp_path / "root"
    if ready := os.environ.get("PENSTOCK_BARE_ROOT"):
        command = ["cp", "-a", ready, root]
    else:
        command = ["debootstrap", "--variant=minbase", "bookworm", root]
    subprocess.run(command, check=True)

    [package] = (ROOT / "build/package").glob("penstock-*.tar.gz")
    with tarfile.open(package) as archive:
        archive.extractall(tmp_path / "package", filter="tar")
    [unpacked] = (tmp_path / "package").iterdir()
    prefix = unpacked.rename(root / "opt/penstock")

    subprocess.run(
        "penstock new charge && cd charge && cmake -B build && cmake --build build",
        shell=True,
        check=True,
        cwd=tmp_path,
        env={"PATH": f"{prefix}/bin:/usr/bin:/bin"},
    )
    for folder in ("opt/plugins", "etc/penstock", "run/penstock"):
        (root / folder).mkdir()
    (tmp_path / "charge/build/libcharge.so").rename(root / "opt/plugins/libcharge.so")
    (root / "etc/penstock/app.yaml").write_text((MANIFESTS / "app.yaml").read_text())
    (root / "run/penstock").chmod(0o777)
    return root


def inside(root: Path, variables: dict[str, str], *arguments: str) -> list[str]:
    """A `penstock` command in the root, which is read-only but for the runtime folder."""
    image = " ".join(
        re.findall(r"^ENV (.*)", (ROOT / "docker/Dockerfile").read_text(), re.MULTILINE)
    )
    settings = [*image.replace("$PATH", "/usr/bin").split(), *map("=".join, variables.items())]
    script = f"""
        cd {shlex.quote(str(root))}
        mount --bind run/penstock run/penstock
        mount --rbind . .
        cd "$PWD"
        mount -o remount,bind,ro .
        mount -t proc proc proc
        exec chroot --userspec={USER} . env -i "$@"
    """
    return ["unshare", "--mount", "sh", "-ec", script, "sh", *settings, "penstock", *arguments]


@pytest.mark.timeout(1200)  # debootstrap takes minutes.
def test_the_package_runs_read_only_under_an_arbitrary_user(lab, root, tmp_path):
    topic, group = lab.topic(3), lab.group()
    letters = lab.topic(name=f"{topic.name}.dlq")
    topic.produce(keyed(1000, value="Ada"))
    variables = {
        "KAFKA_BROKERS": lab.cluster.address,
        "KAFKA_TOPIC": topic.name,
        "KAFKA_GROUP": group.name,
    }
    pod = yaml.safe_load((MANIFESTS / "deployment.yaml").read_text())["spec"]["template"]["spec"]
    [container] = pod["containers"]

    log = tmp_path / "log"
    with log.open("w") as output:
        worker = subprocess.Popen(inside(root, variables, *container["args"]), stderr=output)
    try:
        wait_until(lambda: "control socket" in log.read_text() or worker.poll() is not None)
        assert worker.poll() is None, log.read_text()
        assert os.statvfs(f"/proc/{worker.pid}/root").f_flag & os.ST_RDONLY
        group.wait_drained(topic)

        [port] = re.findall(r"listening on http://0\.0\.0\.0:(\d+)", log.read_text())
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            with HTTP.open(
                f"http://127.0.0.1:{port}{container[probe]['httpGet']['path']}"
            ) as reply:
                assert reply.status == 200
        status = json.loads(subprocess.check_output(inside(root, {}, "status", "--json")))
        assert status["pipelines"][0]["plugin"] == "charge"

        worker.terminate()
        assert worker.wait(pod["terminationGracePeriodSeconds"]) == 0
    finally:
        worker.kill()
    assert all(json.loads(line)["message"] for line in log.read_text().splitlines())
    assert letters.log_ends() == [0]
