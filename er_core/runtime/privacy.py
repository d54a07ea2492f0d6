"""Turn off the telemetry of every library that er uses, since users match personal data."""

import os

TELEMETRY_OFF = {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "DVC_STUDIO_OFFLINE": "true",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ITERATIVE_DO_NOT_TRACK": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    # Pydantic's plugins are tracers, and the search for them reads every installed package's metadata.
    "PYDANTIC_DISABLE_PLUGINS": "1",
}


def switch_telemetry_off() -> None:
    """Call this before the libraries load. Child processes inherit it, and a variable that the user set is kept."""
    for name, value in TELEMETRY_OFF.items():
        os.environ.setdefault(name, value)
