"""Comparing a manifest with the previous capture, to find which entries and artifacts changed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from os import fsencode

from turnkeep.capture.baseline import PACKAGE_FILE, Baseline
from turnkeep.capture.ignore_rules import Hidden
from turnkeep.capture.manifest import Listing, Manifest, Seen, malformed
from turnkeep.model import Gap, tree
from turnkeep.model.folder_lines import FolderLines
from turnkeep.model.tree import Entry, Transition

# The result of reading each file. None means that the file had vanished.
Copies = Mapping[str, Entry | Gap | None]

# The artifact types by suffix. The table is our own so that every host gives the same type.
_SUFFIXES = {
    "pptx": "pptx ppt",
    "docx": "docx doc",
    "pdf": "pdf",
    "csv": "csv tsv",
    "excel": "xlsx xls xlsm",
    "markdown": "md markdown",
    "archive": "zip tar gz tgz bz2 xz zst 7z rar",
    "code": (
        "py pyi ipynb js mjs cjs jsx ts tsx vue svelte html htm css scss json jsonl yaml yml toml "
        "xml sh bash zsh ps1 sql r jl c h cc cpp hpp cs go rs java kt scala swift rb php pl lua tex"
    ),
    "image": "png jpg jpeg gif webp svg bmp tif tiff ico avif heic",
    "audio": "mp3 wav flac ogg oga opus m4a aac",
    "video": "mp4 m4v mov webm mkv avi mpg mpeg",
}
TYPES = {suffix: type_ for type_, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


@dataclass(frozen=True)
class Delta:
    transitions: list[Transition] = field(default_factory=list)
    # These entries have the same content as before, but new stat data.
    restamped: list[Entry] = field(default_factory=list)
    signatures: list[tuple[str, str | None]] = field(default_factory=list)
    # These are the top-level entries that were examined, with their artifact types.
    top: dict[str, tuple[Entry, str]] = field(default_factory=dict)


def files_to_read(
    baseline: Mapping[str, Mapping[str, Entry]], manifest: Manifest
) -> Iterator[tuple[str, Seen]]:
    """Yield the listed files that are new, or whose stat data has changed."""
    for folder, listing in manifest.listings.items():
        known, prefix = baseline.get(folder, {}), tree.join(folder, "")
        for name, seen in listing.children.items():
            if seen.kind == "file" and (name not in known or known[name].stamp != seen.stamp):
                yield prefix + name, seen


def reconcile(
    baseline: Baseline,
    manifest: Manifest,
    copies: Copies,
    hidden: Hidden,
    remembered: dict[str, FolderLines] | None = None,
) -> Delta:
    """Work out what changed. Put the lines of each folder that is hashed in `remembered`."""
    reconciler = _Reconciler(baseline, manifest, copies, hidden, remembered)
    reconciler.folder("")
    if stray := manifest.listings.keys() - reconciler.visited:
        raise malformed(f"{min(stray)!r} is listed, but is in no folder")
    return reconciler.delta


def folder_entry(path: str, children: Mapping[str, Entry]) -> Entry:
    return Entry(path, "folder", _size(children), FolderLines.of(children).digest)


def link_entry(path: str, target: str) -> Entry:
    text = fsencode(target)
    return Entry(path, "link", len(text), sha256(text).digest(), target=target)


class _Reconciler:
    def __init__(
        self,
        baseline: Baseline,
        manifest: Manifest,
        copies: Copies,
        hidden: Hidden,
        remembered: dict[str, FolderLines] | None,
    ) -> None:
        self.delta = Delta()
        self.visited: set[str] = set()
        self._baseline = baseline
        self._manifest = manifest
        self._copies = copies
        self._hidden = hidden
        self._remembered = remembered

    def folder(self, path: str) -> dict[str, Entry]:
        """Reconcile a folder that may have changed, and return what replaces its baseline."""
        self.visited.add(path)
        old = self._baseline.children.get(path, {})
        new = dict(old)
        if listing := self._manifest.listings.get(path):
            signature = self._apply(listing, path, new)
            if listing.only is None or _signed_part(old) != _signed_part(new):
                self.delta.signatures.append((path, signature))
        else:
            for name, entry in old.items():
                if entry.kind == "folder":
                    new[name] = self._subfolder(entry.path, entry, entry.mode)
        for name, entry in new.items():
            if entry is not (before := old.get(name)):
                self._compare(before, entry)
            if not path and entry.kind != "folder":
                self.delta.top[name] = entry, classify(entry, {})
        for name in sorted(old.keys() - new.keys()):
            gone = old[name]
            hidden = self._hidden.hides(gone.path, gone.kind == "folder")
            self._remove(gone, hidden or gone.path in self._manifest.hidden)
        return new

    def _apply(self, listing: Listing, folder: str, children: dict[str, Entry]) -> str | None:
        """Make `children` agree with the listing, and return the signature that then holds."""
        signature = listing.signature
        for name in listing.missing(children.keys()):
            if tree.join(folder, name) not in self._manifest.gaps:  # A gap is not a deletion.
                del children[name]
        prefix = tree.join(folder, "")
        for name, seen in listing.children.items():
            path = prefix + name
            if seen.kind == "folder":
                children[name] = self._subfolder(path, children.get(name), seen.mode)
            elif seen.target is not None:
                children[name] = link_entry(path, seen.target)
            elif isinstance(copy := self._copies.get(path), Entry):
                children[name] = copy
                if copy.stamp != seen.stamp:
                    signature = None
            elif path in self._copies:
                signature = None
                if copy is None:
                    children.pop(name, None)
        return signature

    def _subfolder(self, path: str, old: Entry | None, mode: int | None) -> Entry:
        was_folder = old is not None and old.kind == "folder"
        if not was_folder and path not in self._manifest.listings:
            raise malformed(f"the new folder {path!r} has no listing")
        if old and path not in self._manifest.dirty:
            return old if old.mode == mode else old._replace(mode=mode)
        children = self.folder(path)
        if lines := self._baseline.lines.get(path):
            before = self._baseline.children.get(path, {})
            lines = lines.replacing(before, children)
            size = (old.size if old and was_folder else 0) - _size(before) + _size(children)
        else:
            lines, size = FolderLines.of(children), _size(children)
        if self._remembered is not None:
            self._remembered[path] = lines
        entry = Entry(path, "folder", size, lines.digest, mode=mode)
        if "/" not in path:
            self.delta.top[path] = entry, classify(entry, children)
        return entry

    def _compare(self, old: Entry | None, new: Entry) -> None:
        if not (old and new.same_as(old) and new.content == old.content):
            self.delta.transitions.append(Transition(new.path, old, new))
            if old and old.kind == "folder" and new.kind != "folder":
                self._remove_under(old.path, hidden=False)
        elif new != old:
            self.delta.restamped.append(new)

    def _remove(self, entry: Entry, hidden: bool) -> None:
        self.delta.transitions.append(Transition(entry.path, entry, None, hidden))
        if entry.kind == "folder":
            self._remove_under(entry.path, hidden)

    def _remove_under(self, folder: str, hidden: bool) -> None:
        self.delta.signatures.append((folder, None))
        for child in self._baseline.children.get(folder, {}).values():
            self._remove(child, hidden)


def _signed_part(children: Mapping[str, Entry]) -> dict[str, object]:
    """Return what a folder's signature vouches for, which is not what is in its subfolders."""
    return {name: each.mode if each.kind == "folder" else each for name, each in children.items()}


def _size(children: Mapping[str, Entry]) -> int:
    return sum(each.size for each in children.values())


def classify(entry: Entry, children: Mapping[str, Entry]) -> str:
    if entry.kind == "folder":
        package = children.get(PACKAGE_FILE)
        return "web_app" if package and package.kind != "folder" else "directory"
    stem, _, suffix = entry.path.rpartition(".")
    return TYPES.get(suffix.lower(), "file") if stem and entry.kind == "file" else "file"
