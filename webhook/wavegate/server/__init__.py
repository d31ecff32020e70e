"""Routes, wiring and background tasks."""
