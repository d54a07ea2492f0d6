"""Questions at a terminal prompt."""

from er_core.label.session import Question, Session
from er_core.runtime.terminal import table_of_text

PROMPT = "The same? [y]es, [n]o, [u]nsure, [z] undo, [e]arlier answers, [q]uit: "
REVISE = "The same? [y]es, [n]o, [u]nsure, [k]eep it, [q] back to the questions: "
LABELS = {"y": 1, "yes": 1, "n": 0, "no": 0, "u": None, "unsure": None}
_WORDS = {1: "yes", 0: "no", None: "unsure"}
_MOST_TO_REVISE = 50


def prompt(session: Session) -> None:
    shown = None
    while question := session.question():
        progress = session.progress()[0]
        if progress and progress.answers and progress is not shown:
            print(f"\n{progress.describe(session.originals.records.linking)}")
        shown, left = progress, session.left_to_ask()
        print(f"\nQuestion {len(session) + 1}" + ("" if left is None else f" of {len(session) + left}"))
        reply = _reply(session, question, PROMPT, ("z", "undo", "e", "earlier"))
        if reply in LABELS:
            session.answer(question, LABELS[reply])
        elif reply[0] == "q":
            return
        elif reply[0] == "e":
            _revise(session)
        elif not session.undo():
            print("There is nothing to undo.")
    print("\nThere is nothing left to ask.")


def _revise(session: Session) -> None:
    for earlier in session.earlier(_MOST_TO_REVISE):
        doubt = f" Going by your other answers, the model is {earlier.doubt:.0%} sure of the opposite." * (
            earlier.doubt > 0.9
        )
        print(f"\nYou answered {_WORDS[earlier.label]}.{doubt}")
        reply = _reply(session, question := session.asked(str(earlier.key)), REVISE, ("k", "keep"))
        if reply[0] == "q":
            return
        if reply in LABELS:
            session.answer(question, LABELS[reply])
    print("\nThere are no more earlier answers.")


def _reply(session: Session, question: Question, words: str, others: tuple[str, ...]) -> str:
    lines = session.originals.lines(question.rows)
    rows = [(line.name, line.values[0], "=" if line.agree else "|", line.values[1]) for line in lines]
    print(table_of_text([("id", question.ids[0], "|", question.ids[1]), *rows]))
    try:
        while (reply := input(words).strip().lower()) not in (*LABELS, *others, "q", "quit"):
            print("Type one of those letters, then Enter.")
    except EOFError:
        return "quit"
    return reply
