"""Start a process for a student's cells, supervise it, and exchange plain data with it.

These modules are the trusted side, and believe nothing that they are sent. The other side is in
`inside`. Both sides use `wire`, `server_messages` and `scratch`.
"""
