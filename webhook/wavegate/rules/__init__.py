"""The rules: pure functions over objects and the plan of their application.

A rule is one file, whose docstring is its reference page, and one line in `registry`.
"""
