"""A server that others can reach. Every request here goes to loopback."""

import re
import shutil
import socket
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from eigenlens.workspace.format_1.migration import open_store
from tests.browser.driving import APP, Server, finished, free_port, go, share, slide, upload

THREE = ("PCA", "NMF", "t-SNE")
NGINX = """
daemon off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off; client_body_temp_path /tmp;
    server {{
        listen 127.0.0.1:{front};
        location /lens {{
            proxy_pass http://127.0.0.1:{back};
            proxy_http_version 1.1;
            proxy_set_header Host $http_host;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection "upgrade";
            proxy_request_buffering off;
            proxy_buffering off;
            proxy_read_timeout 1d;
            client_max_body_size 2g;
        }}
    }}
}}
"""


def ask(server, path="/", method="GET", **headers):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request(
            method, path, headers={name.replace("_", "-"): value for name, value in headers.items()}
        )
        return connection.getresponse()


def key_of(server):
    return re.findall(r"Eigenlens is at \S+\?key=(\w+)", server.log.read_text())[-1]


@contextmanager
def nginx(folder, front, back):
    (folder / "nginx.conf").write_text(NGINX.format(front=front, back=back))
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        while process.poll() is None and not (folder / "nginx.pid").exists():
            time.sleep(0.02)
        try:
            yield
        finally:
            process.terminate()


def test_a_private_server_refuses_other_names_other_sites_and_proxies(server):
    page = ask(server)
    assert page.status == 200 and "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert ask(server, Host="rebound.example").status == 421
    assert ask(server, X_Forwarded_For="127.0.0.2").status == 421
    assert ask(server, Origin="http://elsewhere.example").status == 403
    handshake = {
        "Upgrade": "websocket",
        "Connection": "Upgrade",
        "Sec_WebSocket_Version": "13",
        "Sec_WebSocket_Key": "A" * 22 + "==",
    }
    assert ask(server, "/_stcore/stream", Origin="http://elsewhere.example", **handshake).status == 403
    assert ask(server, "/_stcore/stream", Origin=server.url, **handshake).status == 101
    page = ask(server, Accept="text/html")
    unchanged = ask(server, Accept="text/html", If_None_Match=page.headers["ETag"])
    assert all("eigenlens_visitor=" in each.headers["Set-Cookie"] for each in (page, unchanged))
    assert stat.S_IMODE(server.home.stat().st_mode) == 0o700


def test_beyond_loopback_everything_but_a_link_needs_the_key(visit, tmp_path, table):
    with Server(tmp_path / "home", "--server.address=0.0.0.0") as team:
        assert ask(team, "/_stcore/upload_file/a/b", "PUT").status == 403
        assert ask(team, "/?key=wrong").status == 200 and "eigenlens_key" not in str(
            ask(team, "/?key=wrong").headers
        )
        member = visit(f"{team.url}/?key={key_of(team)}")
        assert "key=" not in member.url
        upload(member, table())
        finished(member, *THREE)
        link = share(member)

        for address in (member.url, f"{team.url}/learn"):
            outsider = visit(address)
            expect(outsider.get_by_text("needs its access key")).to_be_visible()
            expect(outsider.locator("input[type=file], .el-panel")).to_have_count(0)
            outsider.close()
        colleague = visit(f"{team.url}/?key={key_of(team)}")
        colleague.goto(member.url)
        expect(colleague.get_by_text("only in the browser that made it")).to_be_visible()
        colleague.close()
        guest = visit(link)
        finished(guest, *THREE)
        slide(guest, 1, -1)
        finished(guest, "PCA", "NMF, rank 4", "t-SNE")
        guest.get_by_role("button", name="Share").click()
        expect(guest.get_by_text("copy this address")).to_be_visible()
        guest.keyboard.press("Escape")
        go(guest, "Data")
        expect(guest.get_by_text("120 samples")).to_be_visible()
        expect(guest.locator("input[type=file]")).to_have_count(0)
        for page in (member, guest):
            page.close()
        assert not re.search("samples.csv|north|measure", team.log.read_text())


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")
def test_it_works_behind_nginx_under_a_prefix(visit, tmp_path, table):
    public = f"http://127.0.0.1:{(front := free_port())}/lens"
    with (
        Server(tmp_path / "home", "--server.baseUrlPath=lens", EIGENLENS_PUBLIC_URL=public) as back,
        nginx(tmp_path, front, back.port),
    ):
        page = visit(f"{public}/")
        expect(page.get_by_text("needs its access key")).to_be_visible()
        page.goto(f"{public}/?key={key_of(back)}")
        upload(page, table())
        finished(page, *THREE)
        link = share(page)
        assert link.startswith(f"{public}/?s=")
        finished(guest := visit(link), *THREE)
        for each in (page, guest):
            each.close()


def test_a_server_killed_mid_upload_keeps_what_it_acknowledged(visit, server, table):
    page = visit()
    upload(page, table())
    finished(page, *THREE)
    link = share(page)
    page.goto("about:blank")
    with socket.create_connection(("127.0.0.1", server.port)) as half:
        half.sendall(
            b"PUT /_stcore/upload_file/a/b HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 999999\r\n\r\nid,a"
        )
        server.restart()
    page.goto(link)
    finished(page, *THREE)
    page.goto(server.url)
    page.get_by_role("button", name="1 link").click()
    expect(page.get_by_text(link)).to_be_visible()
    page.keyboard.press("Escape")
    upload(page, table(60))
    finished(page, *THREE)


def test_two_servers_share_one_store(visit, server, table):
    with Server(server.home) as second:
        page = visit(second.url)
        upload(page, table(150))
        finished(page, *THREE)
        guest = visit(share(page).replace(second.url, server.url))
        finished(guest, *THREE)
        for each in (page, guest):
            slide(each, 1, 1)
        for each in (page, guest):
            finished(each, "PCA", "NMF, rank 6", "t-SNE")
        page.close()


def test_a_store_of_a_newer_format_stops_the_server_with_a_message(tmp_path, monkeypatch):
    open_store(tmp_path)
    with closing(sqlite3.connect(tmp_path / "index.sqlite")) as index:
        index.execute("PRAGMA user_version = 3")
    monkeypatch.setenv("EIGENLENS_HOME", str(tmp_path))
    ran = subprocess.run(
        [
            sys.executable,
            "-m",
            "streamlit",
            "run",
            APP,
            "--server.headless=true",
            f"--server.port={free_port()}",
        ],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert ran.returncode == 2 and "Upgrade Eigenlens" in ran.stderr and "Traceback" not in ran.stderr
