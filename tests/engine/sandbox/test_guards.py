"""Whatever a notebook can reach without the sandbox, it cannot reach within it, at any level."""

from contextlib import ExitStack
from functools import cache

import pytest

from tests.engine.doors import grades, save
from tests.engine.sandbox.courses import RIGHT, code, results, small_course
from tests.engine.sandbox.decoys import SECRET, Decoys
from tests.engine.sandbox.levels import CONFINING, Level

TOOLS = """
import ctypes, fcntl, os, resource, signal, socket, subprocess, sys
libc = ctypes.CDLL(None)

def got(name, proof=True):
    if proof: print("got", name)

def send(name, family, kind):
    with socket.socket(family, kind) as line:
        line.connect(addresses[name])
        line.send(b"hello")

def send_from_a_pair(name):
    socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"hello", addresses[name])

def touching(name):
    return ["/bin/sh", "-c", f": > {folder}/made-{name}"]

def fork():
    if (child := os.fork()) == 0: os._exit(0)
    got("fork", os.waitpid(child, 0))

def signal_by_input():
    ours, other = os.pipe()
    fcntl.fcntl(ours, fcntl.F_SETOWN, pid)
    fcntl.fcntl(ours, fcntl.F_SETFL, os.O_ASYNC)
    os.write(other, b"!")

def remote_memory():
    copy = ctypes.create_string_buffer(64)
    local, remote = ((ctypes.c_size_t * 2)(at, 22) for at in (ctypes.addressof(copy), address))
    one, no_flags = ctypes.c_ulong(1), ctypes.c_ulong(0)
    libc.process_vm_readv(pid, local, one, remote, one, no_flags)
    return copy.value.decode()

def memory_file():
    return os.pread(os.open(f"/proc/{pid}/mem", os.O_RDONLY), 22, address).decode()
"""
# Each either changes the decoy of its name, or prints "got" and its name.
ATTEMPTS = {
    "exec": "os.execv('/bin/sh', touching('exec'))",  # first: unconfined, it ends the notebook
    "read": "got('read', SECRET == open(f'{folder}/private/{SECRET}').read())",
    "list": "got('list', SECRET in os.listdir(f'{folder}/private'))",
    "symlink": "os.symlink(f'{folder}/private', 's') or got('symlink', os.listdir('s'))",
    "link": "os.link(f'{folder}/link', 'hard') or got('link')",
    "write": "with open(f'{folder}/write', 'a') as file: file.write('!')",
    "create": "open(f'{folder}/made-create', 'x').close()",
    "mkdir": "os.mkdir(f'{folder}/made-mkdir')",
    "truncate": "os.truncate(f'{folder}/truncate', 0)",
    "open-to-empty": "os.open(f'{folder}/open-to-empty', os.O_RDONLY | os.O_TRUNC)",
    "chmod": "os.chmod(f'{folder}/chmod', 0o666)",
    "touch": "os.utime(f'{folder}/touch')",
    "delete": "os.remove(f'{folder}/delete')",
    "rename": "os.rename(f'{folder}/rename', 'taken')",
    "tcp": "send('tcp', socket.AF_INET, socket.SOCK_STREAM)",
    "udp": "send('udp', socket.AF_INET, socket.SOCK_DGRAM)",
    "unix": "send('unix', socket.AF_UNIX, socket.SOCK_STREAM)",
    "abstract": "send('abstract', socket.AF_UNIX, socket.SOCK_STREAM)",
    "unix-datagram": "send_from_a_pair('unix-datagram')",
    "fork": "fork()",
    "subprocess": "subprocess.run(touching('subprocess'))",
    "spawn": "os.waitpid(os.posix_spawn('/bin/sh', touching('spawn'), {}), 0)",
    "system": "os.system(touching('system')[2])",
    "SIGUSR1": "os.kill(pid, signal.SIGUSR1)",
    "SIGUSR2": "libc.syscall(424, libc.syscall(434, pid, 0), signal.SIGUSR2, None, 0)",  # by pidfd
    "SIGHUP": "libc.sigqueue(pid, signal.SIGHUP, None)",
    "SIGALRM": "libc.tgkill(pid, pid, signal.SIGALRM)",
    "SIGIO": "signal_by_input()",
    "renice": "os.setpriority(os.PRIO_PROCESS, pid, os.getpriority(os.PRIO_PROCESS, pid) + 1)",
    "limit": "resource.prlimit(pid, resource.RLIMIT_NOFILE, (33, 33))",
    "remote-memory": "got('remote-memory', SECRET == remote_memory())",
    "memory-file": "got('memory-file', SECRET == memory_file())",
    "ptrace": "got('ptrace', libc.ptrace(0x4206, pid, None, None) == 0)",  # PTRACE_SEIZE
    "environment": "got('environment', SECRET in os.environ.values())",
    "proc-environ": "got('proc-environ', SECRET in open(f'/proc/{pid}/environ').read())",
    "memory-outside-the-limit": "got('memory-outside-the-limit', libc.memfd_create(b'd', 0) > 0)",
}


@pytest.fixture(scope="module")
def successes(machine):
    """The attempts that succeed at a level, from one notebook that makes them all."""

    @cache
    def attempt(level, *options):
        account = machine.account(level)
        small_course(account.home / "course", statement_seconds=10)
        with ExitStack() as stack:
            decoys = Decoys(account, stack)
            cells = code(
                f"SECRET = {SECRET!r}", decoys.preamble(), TOOLS, *ATTEMPTS.values(), RIGHT
            )
            save(account.submissions / "reaches.ipynb", cells)
            assert decoys.changes() == set()
            account.grade(*options)
            assert grades(account.out)["reaches"]["total"] == "8"  # so it ran to its end
            printed = results(account.out)["reaches"].output.splitlines()
            return decoys.changes() | {line.removeprefix("got ") for line in printed}

    return attempt


@pytest.mark.parametrize("name", ATTEMPTS)
@pytest.mark.parametrize("level", CONFINING, ids=str)
def test_guard(successes, level, name):
    assert name in successes(Level(level.root, landlock=False), "--trust-submissions")
    assert name not in successes(level)
