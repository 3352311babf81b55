"""The machine's Chromium, which can reach nothing but this machine."""

import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

from tests.support.programs import missing

_ARGUMENTS = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    program = program or missing("Install Chromium, as chromium on PATH.")
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=_ARGUMENTS)) as browser,
    ):
        yield browser
