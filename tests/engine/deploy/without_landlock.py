"""Run a command as on a kernel that has no Landlock: `python without_landlock.py COMMAND...`."""

import errno
import os
import sys

import pyseccomp

# Create a rule set, add a rule, restrict oneself. Every architecture has the same numbers.
LANDLOCK_CALLS = (444, 445, 446)

rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for number in LANDLOCK_CALLS:
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), number)
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
