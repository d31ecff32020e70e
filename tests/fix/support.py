"""Reading what `fix` wrote, with PyYAML and not with the reader under test."""

from pathlib import Path

import yaml

from tests.workspace import WAVE

DEPENDS_ON = "wavegate.io/depends-on"


def needs(*objects):
    return {DEPENDS_ON: ", ".join(objects)}


def objects_in(text):
    documents = filter(None, yaml.safe_load_all(text))
    return [item for document in documents for item in document.get("items", [document])]


def waves_in(text):
    """The wave of each object that has one, by name."""
    metadata = [item["metadata"] for item in objects_in(text)]
    return {
        item["name"]: int(item["annotations"][WAVE])
        for item in metadata
        if WAVE in item.get("annotations", {})
    }


def waves_at(path):
    return waves_in(Path(path).read_bytes())


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
