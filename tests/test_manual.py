"""The manual's examples run, its links lead somewhere, and it has the whole public library."""

import builtins
import dataclasses
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import turnkeep
from turnkeep import model
from turnkeep.model import Backup
from turnkeep.model.diffs import FileDiff, Patch

TOP = Path(__file__).resolve().parents[1]
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/**/*.md"))]
UNEXPORTED = {
    "overview": model.QuestOverview,
    "status": model.Status,
    "hook": model.Hook,
    "ignored path": model.Ignored,
    "version": model.Version,
    "file diff": FileDiff,
    "patch": Patch,
    "restoration": model.Restoration,
    "gc's result": model.Collected,
    "verification": model.Verification,
    "backup": Backup,
    "affected path": model.Affected,
    "token": model.Token,
    "recording choice": model.Recording,
}


def examples(language):
    """Yield each page's blocks in `language`, joined into one program."""
    for page in PAGES:
        blocks = re.findall(f"```{language}\n(.*?)```", page.read_text(), re.S)
        if code := "".join(block for block in blocks if "pip install" not in block):
            yield pytest.param(code, id=page.relative_to(TOP).as_posix())


def prose(page):
    """Return a page without its code blocks, where `#` starts a comment and not a heading."""
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def links(page):
    """Yield the target and the anchor of each relative link."""
    for file, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    """Return the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page).lower(), re.M)
    return {re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings}


def public(subject):
    fields = dataclasses.fields(subject) if dataclasses.is_dataclass(subject) else ()
    names = {*dir(subject), *(field.name for field in fields)}
    return {name for name in names if not name.startswith("_")}


@pytest.mark.parametrize("code", list(examples("python")))
def test_python_examples_run_without_warnings(code, root):
    result = subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("code", list(examples("sh")))
def test_shell_examples_run(code, root, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    result = subprocess.run(["sh", "-ec", code], cwd=root, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_every_relative_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.relative_to(TOP)} links to {target}#{anchor}"
        for page in [*PAGES, TOP / "CONTRIBUTING.md"]
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_index_links_to_every_page():
    index = TOP / "docs/README.md"
    listed = {target for target, _ in links(index)}
    assert set(PAGES) - listed == {TOP / "README.md", index}


def test_the_public_library_is_exactly_what_its_page_says(embedded):
    page = (TOP / "docs/library.md").read_text()

    classes = set(re.findall(r"`([A-Z][A-Za-z]+)[`(]", page))
    assert classes - set(dir(builtins)) == set(turnkeep.__all__)
    assert all(getattr(turnkeep, name) for name in turnkeep.__all__)
    for name, subject in {
        "ledger": turnkeep.Ledger,
        "quest": embedded,
        "turn": embedded.turn(),
    }.items():
        assert set(re.findall(rf"`{name}\.(\w+)", page)) == public(subject)
    results = page.partition("| Result | Has |")[2].partition("\n\n")[0]
    rows = dict(re.findall(r"^\| `?(\w.*?)`? \| (.*) \|$", results, re.M))
    rows["status"] += rows["overview"]
    for name, has in rows.items():
        subject = UNEXPORTED.get(name) or getattr(turnkeep, name)
        assert set(re.findall(r"`(\w+)`", has)) == public(subject) - public(subject.__mro__[-2])
