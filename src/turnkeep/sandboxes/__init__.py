"""Reaching a workspace's files and running its commands, on this host or in a sandbox.

There is one implementation, `local`. For a sandbox it is sent to the `python3` there, where `guest`
serves it to `remote` over a pipe. The kinds of sandbox differ only in how they start a process.
"""
