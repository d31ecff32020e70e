.PHONY: bench-audit

bench-audit: $(VENV) ## Time an audit of 10,000 objects on a real API server, and reviews meanwhile
	$(BIN)/python -m benchmarks.audit
