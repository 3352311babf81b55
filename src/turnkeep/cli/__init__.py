"""The `turnkeep` command: argument parsing and printing, over the library."""

import gc


def main() -> None:
    # Imports make many objects and no garbage. Looking for some is a good part of the start-up.
    gc.disable()
    from turnkeep.cli import app

    gc.freeze()
    gc.enable()
    app.main()
