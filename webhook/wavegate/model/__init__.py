"""Argo CD's semantics as plain data and pure functions. No I/O."""
