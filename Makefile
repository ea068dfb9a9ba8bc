PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint messages

run: .venv/installed
	$(BIN)/wizardlab serve $(ARGS)

test: .venv/installed
	$(BIN)/pytest -n 4 --dist loadgroup $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# After a change to what participants read: run it, fill in the .po files, and run it again.
messages: .venv/installed
	$(BIN)/wizardlab makemessages -l ja -l zh --no-location --no-obsolete --no-wrap -i tests -i docs
	for po in wizardlab/locale/*/LC_MESSAGES/django.po; do msgfmt -c -o $${po%.po}.mo $$po; done

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -e ".[models,dev]"
	$(BIN)/python -m compileall -q inference wizard_app evaluation wizardlab
	touch $@
