"""Questions at a terminal prompt."""

from er_core.core.pairs import UNSURE
from er_core.evaluate.highlight import agrees, marked
from er_core.label.session import Question, Session
from er_core.prepare.originals import Line
from er_core.runtime.terminal import table_of_text

PROMPT = "The same? [y]es, [n]o, [u]nsure, [z] undo, [e]arlier answers, [q]uit: "
REVISE = "The same? [y]es, [n]o, [u]nsure, [k]eep it, [q] back to the questions: "
LABELS = {"y": 1, "yes": 1, "n": 0, "no": 0, "u": UNSURE, "unsure": UNSURE}
_WORDS = {1: "yes", 0: "no", UNSURE: "unsure"}
_MOST_TO_REVISE = 50
_LONGEST = 480  # characters of a value, which leaves room for the notes on what is folded


def prompt(session: Session, most: int | None = None) -> None:
    shown = None
    while question := session.question():
        progress = session.progress()[0]
        if progress and progress.answers and progress is not shown:
            print(f"\n{progress.describe(session.linking)}")
        shown, left = progress, most - len(session) if most else session.left_to_ask()
        print(f"\nQuestion {len(session) + 1}" + ("" if left is None else f" of {len(session) + left}"))
        reply = _ask(session, question, PROMPT, ("z", "undo", "e", "earlier"))
        if reply[0] == "q" or len(session) == most:
            return
        if reply[0] == "e":
            _revise(session)
        elif reply in ("z", "undo"):
            _undo(session)
    print("\nThere is nothing left to ask.")


def _undo(session: Session) -> None:
    if not (question := session.undo()):
        print("There is nothing to undo.")
    elif (label := session.label_of(question)) is not None:
        print(f"\nYour correction is taken back, so this pair's answer is {_WORDS[label]} again.")
        _ask(session, question, REVISE, ("k", "keep"))


def _revise(session: Session) -> None:
    for earlier in session.earlier(_MOST_TO_REVISE):
        doubt = f" Going by your other answers, the model is {earlier.doubt:.0%} sure of the opposite."
        print(f"\nYou answered {_WORDS[earlier.label]}.{doubt * (earlier.doubt > 0.9)}")
        if _ask(session, session.asked(str(earlier.key)), REVISE, ("k", "keep"))[0] == "q":
            return
    print("\nThere are no more earlier answers.")


def _ask(session: Session, question: Question, words: str, others: tuple[str, ...]) -> str:
    """Show the pair, store any answer, and return the reply. Another person's answer is not overridden unseen."""
    was, lines = session.label_of(question), session.originals.lines(question.rows)
    print(table_of_text([("id", question.ids[0], "|", question.ids[1]), *map(_row, lines)]))
    while (reply := _reply(words, others)) in LABELS:
        if (stored := session.offer(question, LABELS[reply], was)) in (None, LABELS[reply]):
            break
        print(f"Someone has answered {_WORDS[stored]} in the meantime. Answer again to keep that or to change it.")
        was = stored
    return reply


def _row(line: Line) -> tuple[str, ...]:
    one, other = ("".join(f"[{r.fold}]" if r.fold else r.text for r in runs) for runs in marked(line, _LONGEST))
    return line.name, one, "=" if agrees(line) else "|", other


def _reply(words: str, others: tuple[str, ...]) -> str:
    try:
        while (reply := input(words).strip().lower()) not in (*LABELS, *others, "q", "quit"):
            print("Type one of those letters, then Enter.")
    except EOFError:
        return "quit"
    return reply
