"""A student's computer: the handout in a folder, and a real kernel that has only its packages."""

import itertools
import os
import re
import zipfile
from contextlib import contextmanager

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

from examples.synthetic import bare
from tests.engine.doors import run

_KERNELS = itertools.count()
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


def first_cell(cnn):
    return next(cell.source for cell in cnn.template if cell.kind == "code")


def answer(cnn, opening, *sources):
    return next(cell.source for cell in bare(cnn, *sources) if opening in cell.source)


class Desk:
    def __init__(self, python, folder, handout=None, home=None):
        self.python = python
        self.home = home or python.parents[1]
        self.folder = folder
        self.environment = {
            "PATH": f"{python.parent}{os.pathsep}{os.defpath}",
            "HOME": str(self.home),
            "OPENBLAS_NUM_THREADS": "1",
        }
        folder.mkdir(exist_ok=True)
        if handout:
            zipfile.ZipFile(handout).extractall(folder)

    def terminal(self, *arguments, status=0):
        """What `python ARGUMENTS` prints."""
        done = run(self.python, *arguments, status=status, cwd=self.folder, env=self.environment)
        return done.stdout + done.stderr

    @contextmanager
    def kernel(self):
        manager = KernelManager(transport="ipc", ip=str(self.home / f"k{next(_KERNELS)}"))
        command = [str(self.python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        manager._kernel_spec = KernelSpec(argv=command, language="python")
        manager.start_kernel(cwd=self.folder, env=self.environment)
        client = manager.client()
        try:
            client.start_channels()
            client.wait_for_ready(120)
            yield Kernel(manager, client)
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)


class Kernel:
    def __init__(self, manager, client):
        self._manager = manager
        self._client = client

    def run(self, source, *, fails=False, interrupt_at=None, cell_id=None, on_print=None):
        """The cell's output as text. `html` and `pictures` then hold the rest of it."""
        texts, self.html, self.pictures = [], "", 0
        self._client.session.metadata = {"cellId": cell_id} if cell_id else {}

        def shown(message):
            content = message["content"]
            data = content.get("data", {})
            texts.extend([content.get("text", ""), data.get("text/plain", "")])
            texts.extend(content.get("traceback", ()))
            self.html += data.get("text/html", "")
            self.pictures += "image/png" in data
            if interrupt_at and interrupt_at in content.get("text", ""):
                self._manager.interrupt_kernel()
            if on_print and "text" in content:
                on_print(content["text"])

        reply = self._client.execute_interactive(source, output_hook=shown, timeout=300)
        text = _COLOURS.sub("", "\n".join(filter(None, texts)))
        assert (reply["content"]["status"] == "error") == fails, text
        self.count = reply["content"]["execution_count"]
        return text

    def run_all(self, cells):
        return [self.run(cell.source) for cell in cells if cell.kind == "code"]
