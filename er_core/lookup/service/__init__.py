"""Lookups over HTTP: er's own JSON, and the Reconciliation Service API."""
