"""The formats of `wavegate plan`."""
