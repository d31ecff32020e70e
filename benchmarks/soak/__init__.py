"""Fault scenarios that are too long or too heavy for the test suite. docs/resilience.md describes them."""
