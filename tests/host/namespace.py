"""A network namespace of a test's own, in which it runs commands as a user would."""

import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

FARFIFO = Path(sys.executable).with_name("farfifo")
LONGEST_WAIT = 300


class Namespace:
    def __init__(self, stack, folder):
        self.stack, self.folder, self.prefix = stack, folder, []
        holder = self.start(
            "unshare", "--map-root-user", "--net", "sh", "-c", "echo; exec cat", stdin=subprocess.PIPE
        )
        assert holder.stdout.readline(), holder.stderr.read()
        self.prefix = ["nsenter", f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]
        self.run("ip", "link", "set", "lo", "up")

    def start(self, program, *arguments, **options):
        command = [*self.prefix, FARFIFO if program == "farfifo" else program, *map(str, arguments)]
        options = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        } | options
        process = self.stack.enter_context(subprocess.Popen(command, cwd=self.folder, text=True, **options))
        self.stack.callback(process.kill)
        return process

    def run(self, *command, status=0):
        return finish(self.start(*command), status)

    def emulate(self, *arguments):
        emulator = self.start("farfifo", "emulate", "--threads", 1, *arguments)
        assert emulator.stdout.readline().startswith("ready"), emulator.stderr.read()
        return emulator


@contextmanager
def namespace(folder):
    with ExitStack() as stack:
        yield Namespace(stack, folder)


def finish(process, status=0):
    """Standard output and standard error, once the process has ended with this status."""
    output, errors = process.communicate(timeout=LONGEST_WAIT)
    assert process.returncode == status, output + errors
    assert "Traceback" not in errors
    return output, errors


def wait_for(condition):
    end = time.monotonic() + LONGEST_WAIT
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)
