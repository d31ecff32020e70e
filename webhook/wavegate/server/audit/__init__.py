"""The background audit: one replica schedules it, and a process of its own does the work."""
