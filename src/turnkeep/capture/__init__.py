"""One capture: `survey` looks and stores bytes, then `publish` commits rows and events.

Those two do the I/O. The decisions between them are pure: `reconcile`, `artifacts`, `changes`.
"""
