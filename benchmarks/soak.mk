.PHONY: soak fuzz

soak: $(VENV) ## Run the long fault scenarios; ARGS names some of them
	$(BIN)/python -m benchmarks.soak $(ARGS)

fuzz: $(VENV) ## Fuzz each parser for a minute with atheris; ARGS names some of them
	$(BIN)/pip install --quiet atheris
	$(BIN)/python -m benchmarks.fuzz $(ARGS)
