"""The requests of the page's entities view, and the replies. A record is named as on the command line."""

from typing import Any

from er_core.evaluate.entity_index import percent
from er_core.evaluate.highlight import agrees, marked_against_commonest
from er_core.evaluate.named_rows import names_of
from er_core.label.entities.change import Change
from er_core.label.entities.editor import Editor
from er_core.label.entities.entity_lists import LISTS, EntityList, found
from er_core.label.entities.intents import apart_intent, merge_intent, split_intent
from er_core.label.entities.project_entities import ProjectEntities

_INTENTS = {"merge": merge_intent, "split": split_intent, "apart": apart_intent}
_LONGEST = 240  # characters that are shown of a value
_RECORDS, _COMPARED = 100, 5  # records that are shown at first: of one entity, and of each of two
_LOW = 0.75  # the confidence below which a record stands out
_MOST_LISTED = 20  # entities that a decision changed


def act_on_entities(entities: ProjectEntities, action: str, request: Any) -> dict[str, Any] | None:
    """Handle one request, or return None if it is not one of these."""
    match action, request:
        case "entities", {"list": str(name), "search": str(search), "count": int(count)} if name in LISTS and count > 0:
            editor = entities.editor
            return _items(editor, found(editor, search) if search.strip() else LISTS[name](editor), count)
        case "entity", {"ids": [_, *_] as ids, "more": int(more)} if more >= 0:
            return _table(entities.editor, ids, more)
        case "decide", {"kind": str(kind), "ids": [*ids]} if kind in _INTENTS:
            return _change(entities.decide(_INTENTS[kind], ids))
        case "take-back", {"number": int(number)}:
            return _change(entities.undo(number))
    return None


def _items(editor: Editor, listed: EntityList, count: int) -> dict[str, Any]:
    index, items = editor.index, []
    for at, rows in enumerate(map(index.one_of_each, listed.rows[:count])):
        items.append(
            {
                "ids": names_of(editor.originals, rows),
                "sizes": index.size[rows].tolist(),
                "texts": [editor.originals.in_brief(row) for row in rows],
                "note": listed.note(at),
                "decision": listed.decisions[at] if listed.decisions else None,
            }
        )
    return {"items": items, "total": len(listed.rows)}


def _table(editor: Editor, ids: list[Any], more: int) -> dict[str, Any]:
    """The entities of these records, with their first records and as many `more` of each."""
    index, firsts = editor.index, editor.index.one_of_each(editor.rows(ids))
    count = more + (_RECORDS if len(firsts) == 1 else _COMPARED)
    reasons = [dict(list(index.reasons(int(row)).items())[:count]) for row in firsts]
    rows = [row for each in reasons for row in each]
    lines = editor.originals.lines(rows)
    cells = [marked_against_commonest(line, _LONGEST) for line in lines]
    records = {
        row: {"id": name, "confidence": percent(index.confidence[row]), "cells": [column[at] for column in cells]}
        for at, (row, name) in enumerate(zip(rows, names_of(editor.originals, rows), strict=True))
    }
    return {
        "columns": [{"name": line.name, "agree": agrees(line), "evidence": line.field is not None} for line in lines],
        "entities": [
            {
                "id": int(index.entity[first]),
                "size": int(index.size[first]),
                "records": [
                    records[row] | {"reason": reason, "doubtful": bool(index.confidence[row] < _LOW)}
                    for row, reason in own.items()
                ],
            }
            for first, own in zip(firsts, reasons, strict=True)
        ],
        "decisions": [str(each) for each in editor.decisions_about(index.members(*firsts))],
    }


def _change(change: Change) -> dict[str, Any]:
    """Each entity is given by its id and its first record's."""
    own, others = (
        [(key, ids[0]) for key, ids in each.items()][:_MOST_LISTED] for each in (change.entities, change.others)
    )
    text = f"{change.heading} {change.side_effects}"
    return {"number": change.decision.number, "text": text, "entities": own, "others": others}
