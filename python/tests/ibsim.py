"""ibsim, OpenSM and the stock tools. A process reaches ibsim only if it is started for it."""

import os
import re
import subprocess
import sys
import tempfile
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path

ROOT = Path(__file__).parents[2]
UNPACKED = ROOT / "target/debian"
LIB = "lib/x86_64-linux-gnu"
PATIENCE = 120
DIES_WITH_US = ["setpriv", "--pdeathsig", "KILL", "--"]


class Ibsim(ExitStack):
    def __init__(self, topology):
        super().__init__()
        self.dir = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="ibsim-")))
        (self.dir / "fabric.topo").write_text(topology)
        nodes = re.findall(r'^\w+\s+\d+ "(.*?)"\s+# "(\S*?)[" ]', topology, re.MULTILINE)
        self.ids = {name: id for id, name in nodes}
        self.env = os.environ | {
            "IBSIM_SOCKNAME": self.dir.name,
            "LD_LIBRARY_PATH": f"{UNPACKED}/usr/{LIB}:{UNPACKED}/{LIB}",
            "OSM_CACHE_DIR": str(self.dir),
            "OSM_TMP_DIR": str(self.dir),
            "PATH": f"{sys.prefix}/bin:{UNPACKED}/usr/sbin:{os.environ['PATH']}:/usr/sbin",
        }
        self._ibsim = self._start(["ibsim", "-s", "fabric.topo"], self.env)
        self._read_to_prompt()
        self.console("")  # It opens its sockets before it reads a command.

    def _start(self, line, env):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = subprocess.Popen([*DIES_WITH_US, *line], cwd=self.dir, env=env, **pipes)
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def _read_to_prompt(self):
        reply = ""
        while not reply.endswith("sim> "):
            char = self._ibsim.stdout.read(1)
            assert char, f"ibsim ended: {reply}"
            reply += char
        return reply

    def console(self, command):
        """Executes a command in which nodes are named as in `Unlink "{node07}"`."""
        print(command.format_map(self.ids), file=self._ibsim.stdin, flush=True)
        return self._read_to_prompt()

    def start(self, *line, host="node01", **env):
        env = self.env | env | {"SIM_HOST": self.ids[host]}
        return self._start(["ibsim-run", *map(str, line)], env)

    def run(self, *line, statuses=(0,)):
        process = self.start(*line)
        output = process.communicate(timeout=PATIENCE)[0]
        assert process.returncode in statuses, output
        return output

    def python(self, code):
        """Runs code that may use `ibfabric` and `pytest`, and returns what it printed."""
        code = f"import ibfabric, pytest\n{textwrap.dedent(code)}"
        return self.run(sys.executable, "-W", "error", "-c", code)

    def route(self):
        """Routes the fabric once. Ports stay Active, but no subnet administrator answers."""
        self.run("opensm", "-o", "-F", "/dev/null", "-f", "opensm.log")

    def start_opensm(self):
        log = self.dir / "opensm.log"
        log.touch()
        self.start("opensm", "-d2", "-F", "/dev/null", "-f", log, host="node36")
        wait_until(lambda: "SUBNET UP" in log.read_text())


def wait_until(happened):
    deadline = time.monotonic() + PATIENCE
    while not happened():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
