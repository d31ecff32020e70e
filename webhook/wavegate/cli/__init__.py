"""Arguments only. Each command imports what it needs when it runs, so that `check` starts quickly."""
