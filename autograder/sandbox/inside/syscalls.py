"""The seccomp filter: a list of what a sandbox may ask of the kernel. All else is refused."""

import contextlib
import ctypes
import errno
import fcntl
import os
import signal
import socket
import struct
import termios

_LIBC = ctypes.CDLL(None, use_errno=True)
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2
_CLONE_THREAD = 0x10000
_OWN_PID = 0x7EADBEE1  # compiled in once, and replaced in each sandbox by its real pid

# Absent on purpose: sockets, fork, exec, ptrace, process_vm_*, pidfd_*, io_uring, keys, System V
# and POSIX IPC, memfd (memory outside RLIMIT_AS), fallocate, links, mknod, prctl, namespaces, and
# chmod, chown, truncate, utime and xattr changes, which Landlock does not cover.
_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendfile
    recvfrom sendto getsockname getsockopt poll ppoll select pselect6
    epoll_create1 epoll_ctl epoll_wait epoll_pwait
    stat fstat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    ftruncate fsync fdatasync
    brk mmap munmap mremap mprotect madvise
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause alarm setitimer
    clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep getrusage
    getpid gettid getppid getuid geteuid getgid getegid uname sysinfo getrandom exit exit_group
"""


def prctl(option: int, *arguments: int) -> None:
    values = [*arguments, 0, 0, 0, 0][:4]
    if _LIBC.prctl(option, *map(ctypes.c_ulong, values)):
        raise OSError(ctypes.get_errno(), f"prctl({option}) failed")


def die_with_parent() -> None:
    prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def drop_capabilities() -> None:
    header = struct.pack("Ii", 0x20080522, 0)  # _LINUX_CAPABILITY_VERSION_3, this process
    if _LIBC.capset(ctypes.create_string_buffer(header), bytes(24)):
        raise OSError(ctypes.get_errno(), "capset failed")


def compile_filter() -> bytes:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    with contextlib.suppress(OSError):  # an older libseccomp keeps to a list
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)  # a tree, which the kernel loads faster

    def allow(name: str, *conditions: tuple[int, int, int]) -> None:
        """Each condition is (argument, mask, value)."""
        tests = [seccomp.Arg(n, seccomp.MASKED_EQ, mask, value) for n, mask, value in conditions]
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(seccomp.ALLOW, name, *tests)

    word = 0xFFFFFFFF
    for name in _ALLOWED.split():
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty any file that it lets be read.
        allow(name, (flags, os.O_TRUNC, 0))
        allow(name, (flags, os.O_ACCMODE, os.O_WRONLY))
        allow(name, (flags, os.O_ACCMODE, os.O_RDWR))
    allow("clone", (0, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # so that libc falls back on `clone`
    # Not SIGKILL, which is how the supervisor knows that the machine ended a sandbox.
    for bit in (1, 2, 4, 8, 16, 32):  # any other signal differs from it in one of these
        allow("kill", (0, word, _OWN_PID), (1, bit, bit & ~signal.SIGKILL))
        allow("tgkill", (0, word, _OWN_PID), (2, bit, bit & ~signal.SIGKILL))
    allow("prlimit64", (0, word, 0), (2, 2**64 - 1, 0))  # read its own limits
    # A connected pair, for asyncio. A datagram pair could send to any socket by name.
    allow("socketpair", (0, word, socket.AF_UNIX), (1, 0xF, socket.SOCK_STREAM))
    # Not F_SETOWN or FIOSETOWN, which aim SIGIO at another process, nor locks and leases.
    for command in ("F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL", "F_DUPFD", "F_DUPFD_CLOEXEC"):
        allow("fcntl", (1, word, getattr(fcntl, command)))
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        allow("ioctl", (1, word, request))
    source, sink = os.pipe()  # it holds 64 KB, and the kernel takes no filter over 32
    with open(sink, "wb") as file:
        rules.export_bpf(file)
    with open(source, "rb") as exported:
        return exported.read()


def load_filter(program: bytes) -> None:
    own = program.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
    instructions = ctypes.create_string_buffer(own)
    header = struct.pack("HP", len(own) // 8, ctypes.addressof(instructions))
    description = ctypes.create_string_buffer(header)
    prctl(_PR_SET_NO_NEW_PRIVS, 1)
    prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(description))
