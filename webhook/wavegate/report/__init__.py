"""Every output format."""
