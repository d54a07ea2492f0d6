"""The user's hard rules, for the stages that ask or decide. No candidate or score depends on them."""

from er_core.core.rules import NO_RULES, Rules
from er_core.match.active.rounds import Learner
from er_core.match.interface import matcher_named
from er_core.pipeline.stage_call import StageInputs
from er_core.prepare.rule_codes import encode_rules, find_rules
from er_core.resolve.same_if import undecided


def rules_of(inputs: StageInputs) -> Rules:
    if not any((named := inputs.setting("rules").model_dump()).values()):
        return NO_RULES
    tables, records = inputs["tables"], inputs["validate"]
    return encode_rules(tables, records, find_rules(tables, records.schema, named), inputs.setting("columns.types"))


def learner_with_rules(rules: Rules, inputs: StageInputs) -> Learner:
    """The matcher's active learner, which skips the candidates that a rule forbids."""
    records = inputs["validate"]
    askable = undecided(records, rules, records.rows_of(inputs["block"])) if rules or rules.same_if else None
    return matcher_named(inputs.setting("matcher")).learner(inputs, askable)
