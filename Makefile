PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
ENVIRONMENTS ?= build
DEMO = runs/demo
ALLENNLP = --no-deps allennlp==2.10.1
# import-linter needs a newer rich than AllenNLP's cached-path allows, so it has an environment of its own.
LAYERS = $(VENV)/layers

INSTALLED = $(ENVIRONMENTS)/examples
PACKAGES = import sysconfig; print(sysconfig.get_path("purelib"))
EXAMPLES = README.md $(addprefix docs/,quick-start.md wikipedia.md name-lists.md annotation.md report.md)

BIN = $(abspath $(VENV))/bin
READY = $(VENV)/installed

.PHONY: setup test lint demo examples bench wheel test-install constraints

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv --clear $(VENV)
	"$(BIN)/pip" install --quiet --no-warn-conflicts --constraint constraints.txt --editable '.[dev]'
	"$(BIN)/pip" install --quiet $(ALLENNLP)
	$(PYTHON) -m venv $(LAYERS)
	"$(LAYERS)/bin/pip" install --quiet import-linter==2.18
	touch $@

lint: $(READY)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(LAYERS)/bin/lint-imports" --no-logo

test: lint
	"$(BIN)/pytest"

demo: $(READY)
	rm -rf $(DEMO)
	"$(BIN)/weak-ner" wiki fixtures/wiki.xml --types fixtures/types.json --out $(DEMO)/corpus
	"$(BIN)/weak-ner" train --weak $(DEMO)/corpus --out $(DEMO)/model
	ALLENNLP_LOG_LEVEL=ERROR TQDM_DISABLE=1 "$(BIN)/allennlp" evaluate $(DEMO)/model/model.tar.gz fixtures/gold.conll \
		--include-package weak_ner --output-file $(DEMO)/scores.json
	@grep -E '"(precision|recall|f1)"' $(DEMO)/scores.json
	head -n 2 fixtures/text.txt | "$(BIN)/weak-ner" tag $(DEMO)/model/model.tar.gz -

# From the wheel, in an environment that borrows the dependencies of .venv.
examples: wheel
	"$(BIN)/python" -m venv --clear $(INSTALLED)
	"$(BIN)/python" -c '$(PACKAGES)' > "$$($(INSTALLED)/bin/python -c '$(PACKAGES)')/borrowed.pth"
	$(INSTALLED)/bin/pip install --quiet --no-deps --ignore-installed dist/*.whl
	PATH="$(abspath $(INSTALLED))/bin:$$PATH" .ci/run-examples $(EXAMPLES)

bench: $(READY)
	@test -n "$(DATA)" || { echo "Name the data folder: make bench DATA=FOLDER" >&2; exit 2; }
	"$(BIN)/pip" install --quiet --no-warn-conflicts --constraint constraints.txt --editable '.[benchmarks]'
	PATH="$(BIN):$$PATH" python -m benchmarks.speed --data "$(DATA)" $(OPTIONS)

wheel: $(READY)
	rm -rf dist
	"$(BIN)/python" -m build --quiet

test-install: wheel
	.ci/test-install $(PYTHON) $(ENVIRONMENTS)/installed dist/*.whl

# PyTorch pins its own GPU libraries, which differ by platform.
constraints:
	rm -rf build/constraints
	$(PYTHON) -m venv build/constraints
	build/constraints/bin/pip install --quiet --editable '.[dev,benchmarks]'
	head -n 1 constraints.txt > build/constraints.txt
	build/constraints/bin/pip freeze --all --exclude-editable | grep -Ev '^(nvidia-|cuda-|triton=|pip=)' >> build/constraints.txt
	mv build/constraints.txt constraints.txt
