import os

import pytest

from tests.support.files import changes, turn_writing, versions, write
from tests.support.programs import git
from tests.support.stores import on_sqlite
from turnkeep import Ledger

HIDDEN = {
    ".env": ".env",
    "prod.env": "prod.env",
    "keys/server.pem": "keys/server.pem",
    "keys/id_ed25519": "keys/id_ed25519",
    "web/node_modules/x/index.js": "web/node_modules",
    "src/__pycache__/a.pyc": "src/__pycache__",
    "venv/pyvenv.cfg": "venv",
    "conda/conda-meta/history": "conda",
    "target/CACHEDIR.TAG": "target",
}


@on_sqlite
def test_secrets_and_tool_folders_are_hidden_and_gitignore_is_not_read(quest):
    kept = {"keys/id_ed25519.pub": "p", "dist/app.js": "a"}
    turn = turn_writing(quest, dict.fromkeys(HIDDEN, "x") | kept | {".gitignore": "dist\n"})

    assert set(changes(turn)) == set(kept)
    reasons = {each.path: each.reason for each in quest.ignored()}
    assert set(reasons) == {*HIDDEN.values(), ".gitignore", "SUMMARY.md"}
    assert reasons["venv"] == "holds pyvenv.cfg"
    assert reasons["keys/server.pem"] == "default rule *.pem"


SECRETS = """
    credentials.json app/Credentials.JSON aws/credentials application_default_credentials.json
    KEY.PEM Prod.ENV a.p12 A.PFX AuthKey_1.p8 putty.ppk release.keystore a.jks vault.kdbx
    terraform.tfstate terraform.tfstate.backup terraform.tfstate.1700000000.backup
    id_rsa ID_DSA id_ecdsa_sk id_ed25519_github id_rsa2 id_rsa.bak ssh_host_rsa_key
    service-account.json gcp_service_account.json serviceAccountKey.json client_secret_1.apps.json
    app-firebase-adminsdk-x1-ab.json me_accessKeys.csv kubeconfig secrets.yaml _netrc
"""
DELIVERABLES = """
    id_rsa.pub id_ed25519_github.pub id_rsa-cert.pub id_rsa_howto.md id_rsack ssh_host_rsa_key.pub
    server.crt server.csr main.tf prod.tfvars terraform.tfstate.md credentials.py credentials.md
    credentials.example.json credentials.schema.json src/credentials/load.go src/kubeconfig/load.go
    secrets.py secrets.example.yaml serviceaccount.yaml service_accounts.json keystore.py
    service_get_account.json tokens.json keys.json Straße.txt
"""


@on_sqlite
def test_the_usual_secret_names_are_hidden_in_any_case_and_their_lookalikes_are_kept(quest):
    secrets, deliverables = SECRETS.split(), DELIVERABLES.split()
    turn = turn_writing(quest, dict.fromkeys(secrets + deliverables, "x"))

    assert set(changes(turn)) == set(deliverables)
    assert {each.path for each in quest.ignored()} == {*secrets, "SUMMARY.md"}
    assert changes(turn_writing(quest, {".turnkeepignore": "!a.p12"})) == {"a.p12": "added"}


@on_sqlite
def test_the_ignore_file_adds_rules_and_takes_them_back_but_not_for_git(quest):
    lines = "\ufeff*.log\r\n!.github/\r\n# a note\r\n!venv\r\n!.git\r\n"
    files = [".github/ci.yml", ".github/.env", "a.log", "venv/pyvenv.cfg", ".git/config"]
    turn = turn_writing(quest, {".turnkeepignore": lines} | dict.fromkeys(files, "x"))

    assert set(changes(turn)) == {".github/ci.yml", "venv/pyvenv.cfg"}
    assert ("a.log", ".turnkeepignore line 1: *.log") in [
        (each.path, each.reason) for each in quest.ignored()
    ]


@on_sqlite
def test_with_outputs_in_a_subfolder_both_ignore_files_count(ledger, root):
    quest = ledger.quest(root, outputs="out")
    write(root, {".turnkeepignore": "/out/a\n/c", "out/.turnkeepignore": "/b", "beside": "x"})

    assert set(changes(turn_writing(quest, dict.fromkeys("abc", "x")))) == {"c"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"ok\n[z-a]\n", "line 2"),
        (b"[[:digits:]]", "no class [:digits:]"),
        (b"a\\", "backslash"),
        ("secret\n".encode("utf-16"), "UTF-8"),
    ],
)
@on_sqlite
def test_rules_that_cannot_be_read_fail_the_capture_rather_than_leak(quest, content, cause):
    turn = turn_writing(quest, {".turnkeepignore": content, "secret": "s"})

    assert (turn.capture, quest.artifacts()) == ("failed", [])
    assert cause in turn.snapshot().capture_error


def test_a_path_that_becomes_hidden_warns_and_is_not_deleted_work(quest, root):
    turn_writing(quest, {"logs/a": "a", "env/bin": "b", "app/x.tmp": "x", "app/y": "y"})
    turn = turn_writing(quest, {".turnkeepignore": "logs/\n*.tmp", "env/pyvenv.cfg": ""})

    assert turn.changes == []
    (warning,) = turn.warnings
    assert warning.startswith("Now hidden, so no longer kept: app/x.tmp, env, logs. Earlier")
    assert [row.path for row in quest.artifacts(deleted=True)] == ["app"]
    assert quest.read("logs/a", turn=1) == b"a"

    (root / ".turnkeepignore").write_text("")
    quest.sync()
    assert versions(quest)["logs"] == 1


def test_a_turn_that_uncovers_older_files_is_uncertain(quest, root):
    write(root, {".turnkeepignore": "private/", "private/p": "p"})
    turn = turn_writing(quest, {".turnkeepignore": ""})

    assert (changes(turn), "were hidden" in turn.uncertain) == ({"private/p": "added"}, True)


@on_sqlite
def test_hidden_folders_are_pruned_before_they_count(open_ledger, root):
    modules = root / "web/node_modules"
    write(modules, {"0": "x"})
    for number in range(1, 40_000):
        os.link(modules / "0", modules / str(number))
    turn = turn_writing(open_ledger(max_entries=2).quest(root), {"report.md": "r"})

    assert (turn.capture, changes(turn)) == ("complete", {"report.md": "added"})


@on_sqlite
def test_a_nested_repository_is_a_folder_and_its_git_is_untouched(quest, root):
    write(root, {"clone/a.py": "one"})
    git(root / "clone", "init")
    git(root / "clone", "add", ".")

    def git_files():
        return {path: path.stat().st_ctime_ns for path in (root / "clone/.git").rglob("*")}

    before = git_files()
    assert changes(turn_writing(quest, {"clone/a.py": "two"})) == {"clone/a.py": "modified"}
    assert git_files() == before


def test_a_ledger_inside_the_workspace_is_never_captured(root):
    with Ledger(root / "state/ledger") as ledger:
        quest = ledger.quest(root)
        turn = turn_writing(quest, {"a.md": "a", ".turnkeepignore": "!ledger"})
        assert changes(turn) == {"a.md": "added"}
        assert quest.sync() is None
