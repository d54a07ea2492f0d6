"""The page's JSON API: its requests to a session, and the replies. An answer is 1, 0, or -1 for unsure."""

from dataclasses import asdict
from typing import Any

from er_core.errors import UserError
from er_core.evaluate.highlight import agrees, marked
from er_core.label.conclusion import conclude
from er_core.label.page.entity_views import act_on_entities
from er_core.label.session import Question, Session


def act(session: Session, action: str, request: Any) -> dict[str, Any]:
    """Handle one request. An answer names its pair, so that one from a stale tab cannot go to another pair."""
    match action, request:
        case "question", {"person": str(person)}:
            return _next(session, person)
        case "answer", {"person": str(person), "key": str(key), "label": 1 | 0 | -1 as label}:
            stored = session.offer(question := session.asked(key), label, request.get("was"), person)
            if stored not in (None, label):
                return {"conflict": _card(session, question)}
            return _next(session, person) | {"repeated": stored is not None}
        case "undo", {"person": str(person)}:
            undone = session.undo(person)
            return _next(session, person) | {"undone": undone and _card(session, undone)}
        case "pair", {"key": str(key)}:
            return {"pair": _card(session, session.asked(key))}
        case "earlier", {"count": int(count), "search": str(search), "first": str() | None as first} if count > 0:
            found = session.earlier(count + 1, search, session.asked(first) if first else None)
            listed = [asdict(each) | {"key": str(each.key)} for each in found[:count]]
            return {"answers": listed, "more": len(found) > count}
        case "conclusion", {}:
            return {"conclusion": asdict(conclude(session.project, session.purpose == "audit"))}
    if session.purpose != "audit" and (reply := act_on_entities(session.entities, action, request)):
        return reply
    raise UserError("The page asked for something that er does not know. Reload it.")


def status(session: Session, person: str) -> dict[str, Any]:
    """This changes nothing, so it needs no lock, and works on a closed session too."""
    progress = session.progress()[0]
    return {
        "purpose": session.purpose,
        "labels": session.labels,
        "left": session.left_to_ask(),
        "undo": session.can_undo(person),
        "progress": progress and {"text": progress.describe(session.linking), **asdict(progress)},
    }


def _next(session: Session, person: str) -> dict[str, Any]:
    question = session.question(person)
    return {"question": question and _card(session, question)}


def _card(session: Session, question: Question) -> dict[str, Any]:
    originals = session.originals
    return {
        "key": str(question.key),
        "label": session.label_of(question),
        "tables": [originals.names[originals.table_of[row]] for row in question.rows],
        "ids": question.ids,
        "lines": [
            {"name": line.name, "values": marked(line), "agree": agrees(line), "evidence": line.field is not None}
            for line in originals.lines(question.rows)
        ],
    }
