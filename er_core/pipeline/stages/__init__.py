"""The stage functions, which all three drivers run. They depend on no driver and no project folder."""
