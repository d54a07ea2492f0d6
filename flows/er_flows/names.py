"""What a project is called on a Prefect server."""

from er_core.project.folder import Project
from er_core.project.registry import model_name
from er_core.runtime.digests import digest_text

FLOW = "er"
STAGE_FLOW = "er-stage"


def deployment_name(project: Project) -> str:
    """Two projects on a team's server may have folders of one name."""
    return f"{model_name(project)}-{digest_text(str(project.root.resolve()))[:6]}"
