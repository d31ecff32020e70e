"""Judging what is already deployed."""
