import json

from er_core.evaluate.audit import Audit
from er_core.runtime import store


def test_an_audit_of_the_first_format_keeps_its_sample_of_matches(er, shops, tmp_path):
    er("link", shops.left, shops.right, "-o", project := tmp_path / "p")
    er("audit", project, "--export", tmp_path / "questions.csv")
    audit, file = store.load(Audit, project / "data/audit"), project / "data/audit" / store.INDEX
    index = json.loads(file.read_text()) | {"format": 1}
    fields = index["value"]["fields"]
    fields["witnesses"], fields["sample"]["fields"]["reach"] = fields.pop("matched_sample"), 20
    file.write_text(json.dumps(index))
    assert store.load(Audit, file.parent).matched_sample.equals(audit.matched_sample)
