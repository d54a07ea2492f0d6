"""The page's JSON API: its requests to a session, and the replies."""

from dataclasses import asdict
from typing import Any

from er_core.errors import UserError
from er_core.evaluate.highlight import marked
from er_core.label.session import Question, Session

_LISTED = 300


def act(session: Session, action: str, request: Any) -> dict[str, Any]:
    """Handle one request. An answer names its pair, so that one from a stale tab cannot go to another pair."""
    match action, request:
        case "question", {"person": str(person)}:
            pass
        case "answer", {"person": str(person), "key": str(key), "label": 0 | 1 | None as label}:
            session.answer(session.asked(key), label, person)
        case "undo", {"person": str(person)}:
            session.undo(person)
        case "status", {"person": str(person)}:
            return _status(session, person)
        case "pair", {"key": str(key)}:
            return _card(session, session.asked(key))
        case "earlier", {}:
            return {"earlier": [asdict(each) | {"key": str(each.key)} for each in session.earlier(_LISTED)]}
        case "finish", {"person": str(person)}:
            return {"closing": session.leave(person)}
        case _:
            raise UserError("The page asked for something that er does not know. Reload it.")
    question = session.question(person)
    return _status(session, person) | {"question": question and _card(session, question)}


def _status(session: Session, person: str) -> dict[str, Any]:
    progress, measuring = session.progress()
    return {
        "purpose": session.purpose,
        "linking": session.originals.records.linking,
        "labels": session.labels,
        "left": session.left_to_ask(),
        "undo": session.can_undo(person),
        "progress": progress and {"text": progress.describe(session.originals.records.linking), **asdict(progress)},
        "measuring": measuring,
    }


def _card(session: Session, question: Question) -> dict[str, Any]:
    originals = session.originals
    return {
        "key": str(question.key),
        "tables": [originals.names[0], originals.names[-1]],
        "ids": question.ids,
        "lines": [
            {"name": line.name, "values": marked(line), "agree": line.agree, "evidence": line.field is not None}
            for line in originals.lines(question.rows)
        ],
    }
