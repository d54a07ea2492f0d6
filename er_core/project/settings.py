"""`params.yaml`, changed in place so that the user's comments and edits survive."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, CommentedMap, CommentedSeq, YAMLError

from er_core.errors import UserError, check_format
from er_core.params import FORMAT, Params, check_params
from er_core.project.folder import Project

TEMPLATE = Path(__file__).with_name("params.yaml")


@dataclass(frozen=True)
class Settings:
    """`text` is the new content of params.yaml, or None if the file needs no change."""

    params: Params
    text: str | None


def open_settings(project: Project) -> Settings:
    project.check_exists()
    return change_settings(project, {})


def change_settings(project: Project, changes: Mapping[str, Any], flags: Mapping[str, str] = {}) -> Settings:
    """The project's settings, or a new project's, with these values at their dotted keys. Nothing is written.

    `flags` has, by those keys, what to call a value that is wrong. Changes that give tables' paths give them all.
    """
    file = project["params"]
    if not project.exists():
        project.check_free()
    document = read_yaml(file if project.exists() else TEMPLATE)
    if not isinstance(document, dict) or not {"format", "tables"} <= document.keys():
        raise UserError(f"{file} has no `format` and `tables`, so it is not an er project's. Name another folder.")
    check_format(file, document["format"], FORMAT)
    before = _rewritten(document, "$\\{", "${")
    if paths := {key.split(".")[1]: path for key, path in changes.items() if re.fullmatch(r"tables\..*\.path", key)}:
        _name_tables(document, paths)
    for key, value in changes.items():
        *sections, name = key.split(".")
        node = document
        for section in sections:
            if not isinstance(node.get(section), dict):
                node[section] = {}
            node = node[section]
        node[name] = _on_one_line(_rewritten(value, "${", "$\\{"))
    where = "the options" if not project.exists() else f"the options, or {file}" if changes else str(file)
    params = check_params(_rewritten(document, "$\\{", "${"), where, flags)
    # DVC stops at a key that a stage names and the file lacks, so the defaults are spelled out.
    _fill(document, _rewritten(params.model_dump(), "${", "$\\{"))
    if _rewritten(document, "$\\{", "${") == before:
        return Settings(params, None)
    _yaml().dump(document, text := io.StringIO())
    return Settings(params, text.getvalue())


def _name_tables(document: dict[str, Any], paths: Mapping[str, str]) -> None:
    """Leave just these tables, in this order. One that has a new name keeps the options that its file had."""
    tables = document["tables"]
    if not isinstance(tables, dict) or list(tables) == list(paths):
        return
    old = {name: tables.pop(name) for name in list(tables)}
    by_path = {
        str(file.get("path")): name for name, file in old.items() if isinstance(file, dict) and name not in paths
    }
    renamed = {by_path.pop(path): name for name, path in paths.items() if name not in old and path in by_path}
    old |= {name: old[before] for before, name in renamed.items()}
    tables.update({name: old.get(name, {}) for name in paths})
    if isinstance(export := document.get("export"), dict) and isinstance(trust := export.get("trust"), list):
        trust[:] = [renamed.get(name, name) for name in trust if name in renamed or name in paths]


def read_yaml(file: Path) -> Any:
    """YAML 1.2, as DVC reads it: a column named `no` is a name."""
    try:
        return _yaml().load(file)
    except YAMLError as error:
        cause = re.sub(r"\s+", " ", str(error).partition("To suppress this check")[0]).strip()
        raise UserError(f"{file} is not valid YAML: {cause}") from None


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.representer.add_representer(type(None), lambda out, _: out.represent_scalar("tag:yaml.org,2002:null", "null"))
    return yaml


def _rewritten(value: Any, old: str, new: str) -> Any:
    r"""A plain copy with `old` replaced in its text. `dvc exp run -S` expands `${name}`, so we write `$\{name}`."""
    if isinstance(value, dict):
        return {_rewritten(key, old, new): _rewritten(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_rewritten(item, old, new) for item in value]
    return str(value).replace(old, new) if isinstance(value, str) else value


def _on_one_line(value: Any) -> Any:
    """Use YAML's flow style. Block style displaces the setting's comment, and ruamel then writes broken YAML."""
    if isinstance(value, list | dict):
        value = CommentedSeq(value) if isinstance(value, list) else CommentedMap(value)
        value.fa.set_flow_style()
    return value


def _fill(node: dict[str, Any], defaults: dict[str, Any]) -> None:
    for key, default in defaults.items():
        if key not in node:
            node[key] = default
        elif isinstance(default, dict):
            _fill(node[key], default)
