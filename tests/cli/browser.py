"""Plays steps on a workspace's r.html, through tests/readers/report.js."""

import json
import shutil
import subprocess

from harness import REPO

NAMES = "td.name > div > span"
PICTURE = "document.querySelector('canvas').toDataURL()"


def open_browser(name):
    program = shutil.which(name)
    assert program, f"{name} is not on PATH; contrib/bootstrap test installs it"
    with subprocess.Popen(["node", REPO / "tests/readers/report.js", program], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as driver:
        def play(ws, address, *steps, **options):
            print(json.dumps({"url": f"file://{ws.dir}/r.html{address}", "steps": steps, **options}),
                  file=driver.stdin, flush=True)
            answer = json.loads(driver.stdout.readline())
            assert not answer["problems"], answer["problems"]
            return answer["results"]
        yield play


def section(title, selector=NAMES):
    return f"section:has(h2:has-text('{title}')) {selector}"
