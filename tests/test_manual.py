"""The manual's examples run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]


def examples(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(f"```{language}\n(.*?)```", page.read_text(), re.S)
        )
        if "pip install" not in code
    ]


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples_run_without_warnings(code, root):
    result = subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("code", examples("sh"))
def test_shell_examples_run(code, root, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    result = subprocess.run(["sh", "-ec", code], cwd=root, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
