"""Processes that start with the server's modules imported, which otherwise takes seconds."""

import multiprocessing
import os
from multiprocessing.reduction import DupFd

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["fuzzyweb.web.server"])


class Fork(_CONTEXT.Process):
    """Runs `code`, and is used as a `subprocess.Popen` whose `stdout` is a pipe."""

    def __init__(self, code, stderr):
        reading, writing = os.pipe()
        super().__init__(target=_run, args=(code, DupFd(writing), DupFd(stderr.fileno())))
        self.daemon = True
        self.start()
        os.close(writing)
        self.stdout = os.fdopen(reading)

    def send_signal(self, signal):
        os.kill(self.pid, signal)

    def wait(self, timeout=None):
        self.join(timeout)
        return self.exitcode


def _run(code, stdout, stderr):
    os.dup2(stdout.detach(), 1)
    os.dup2(stderr.detach(), 2)
    exec(code, {})
