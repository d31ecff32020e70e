"""Judging manifests before they are merged."""
