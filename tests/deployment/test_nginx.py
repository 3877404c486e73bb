import json
import subprocess
from pathlib import Path

import pytest
import requests

from tests.lab.processes import HOST, Daemon, Port, find_program

EXAMPLE = Path(__file__).parents[2] / "deploy" / "nginx.conf"


@pytest.fixture
def nginx(siteops, lab, tmp_path):
    """The example configuration, with only its addresses and certificate changed."""
    program, port = find_program("nginx", "nginx-light"), Port()
    certificate = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=lab -addext"
    subprocess.run(["openssl", *certificate.split(), f"subjectAltName=IP:{HOST}"], cwd=tmp_path, check=True)
    server = EXAMPLE.read_text().replace("listen 443", f"listen {HOST}:{port.number}")
    server = server.replace("/etc/ssl/siteops", str(tmp_path)).replace("http://127.0.0.1:8000", siteops.serve())
    folders = "".join(f"{use}_temp_path {tmp_path};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    process = f"daemon off; master_process off; pid {tmp_path}/pid; error_log stderr notice; events {{}}"
    (tmp_path / "nginx.conf").write_text(f"{process} http {{ {folders}\n{server} }}")
    daemon = Daemon(
        [program, "-e", "stderr", "-c", tmp_path / "nginx.conf"], log=tmp_path / "log", ready_text="getrlimit"
    )
    yield f"https://{HOST}:{port.number}/v1"
    daemon.stop()
    port.release()


@pytest.mark.one_database
def test_output_streams_through_the_example_configuration(siteops, worker, nginx, sshd, tmp_path):
    site = siteops.enrol(sshd, tmp_path)
    options = {"auth": (siteops.admin.username, siteops.admin.password), "verify": tmp_path / "fullchain.pem"}
    code = "echo first; until test -e go; do sleep 0.05; done"
    body = {"code": code, "environments": [site.environment_id], "async": True}
    token = requests.post(f"{nginx}/run/code", json=body, **options).json()["token"]

    with requests.get(f"{nginx}/my-jobs/{token}/stream", stream=True, timeout=60, **options) as stream:
        events = (json.loads(line[6:]) for line in stream.iter_lines(1) if line.startswith(b"data: "))
        assert next(event["output"] for event in events if "output" in event) == "first\n"
        (tmp_path / "go").touch()
        assert list(events)[-1]["ok"]
