"""The WavePolicy format: its schema, presets, loading and matching."""
