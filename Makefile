PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
WEB_TOOLS := node_modules/.package-lock.json

.PHONY: run test check lint resolve measure gpu-check bundle bundle-cuda weights gpu-weights libraries weights-for-tests

# Arguments go in ARGS, as in: make run ARGS="--source demo"
run: libraries
	$(PYTHON) start.py $(ARGS)

test: libraries $(INSTALLED) $(WEB_TOOLS) weights-for-tests
	$(BIN)/pytest $(ARGS)

# The quick tests: the heads, the readers, the project file, and a toy task from end to end.
QUICK = tests/core/heads tests/core/data tests/core/tasks/classify tests/core/tasks/test_still_scenes.py \
	$(addprefix tests/core/project/test_,$(addsuffix .py,boxes corrections features library migrations project)) \
	tests/app/cli tests/app/outputs/test_targets.py tests/app/session/test_session.py tests/e2e/test_toy_task.py
check: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 $(QUICK) $(ARGS)

# Google's own wheel holds the same hand and pose networks as its site. It is not installed, since it brings a second OpenCV.
weights-for-tests: .venv/weights/pose_landmark_full.tflite .venv/weights/npm-packages
.venv/weights/pose_landmark_full.tflite: | $(INSTALLED)
	$(BIN)/pip download --quiet --no-deps --only-binary :all: --python-version 3.11 --platform manylinux_2_28_x86_64 \
		--dest .venv/weights mediapipe==0.10.21
	cd .venv/weights && ../bin/python -m zipfile -e mediapipe-*.whl wheel
	cd .venv/weights && for name in palm_detection_full hand_landmark_full pose_detection pose_landmark_full; do \
		mv wheel/mediapipe/modules/*/$$name.tflite . || exit 1; done && rm -r wheel mediapipe-*.whl

# The libraries of an exported page, from whichever registry npm is set to use.
.venv/weights/npm-packages: core/backbones/weights/npm_packages.py | $(INSTALLED)
	mkdir -p .venv/weights
	npm pack --silent --pack-destination .venv/weights $$($(BIN)/python -c \
		'from fewcam.core.backbones.weights.npm_packages import *; print(*(f"{p.name}@{p.version}" for p in (ONNXRUNTIME_WEB, P5)))')
	touch $@

lint: $(INSTALLED) $(WEB_TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports
	node_modules/.bin/biome ci
	node_modules/.bin/tsc
	node_modules/.bin/tsc --project tsconfig.giveaway.json

# Checks that every dependency has a wheel for each system that the README names.
resolve: $(INSTALLED)
	.ci/resolve

measure: libraries $(INSTALLED)
	PYTHONPATH=tests $(BIN)/python tests/benchmarks/live.py

# Compares CUDA's features with the CPU's, trains for a few steps, and times both. It needs no network.
gpu-check: $(INSTALLED)
	PYTHONPATH=tests $(BIN)/python tests/benchmarks/gpu_check.py $(ARGS)

# Each builds a folder in dist, and tries it out with an empty home folder.
bundle: libraries $(INSTALLED) weights-for-tests
	FEWCAM_WEIGHTS=.venv/weights $(BIN)/pyinstaller --noconfirm --log-level WARN build.spec
	$(BIN)/pytest tests/bundle/check_bundle.py

bundle-cuda: libraries $(INSTALLED) weights-for-tests
	FEWCAM_WEIGHTS=.venv/weights $(BIN)/pyinstaller --noconfirm --log-level WARN --workpath build/cuda build.spec -- --cuda
	FEWCAM_BUNDLE=fewcam-cuda $(BIN)/pytest tests/bundle/check_bundle.py

# DATA may be CIFAR-100's archive or its class folders. If it is stopped, the same command resumes.
DATA ?= cifar100
# Of several recipes, each continues the model that the one before it made.
RECIPE ?= bundled bundled-2 bundled-3
TRAINED = build/$(lastword $(RECIPE))
weights: $(INSTALLED)
	set -e; before=; for recipe in $(RECIPE); do \
		$(BIN)/fewcam train "$(DATA)" --split cifar-fs $(ARGS) --recipe $$recipe --out build/$$recipe \
			$${before:+--start-from $$before}; \
		before=build/$$recipe; \
		test -f $$before/card.json || { echo "The training has not ended, so assets/easy is as it was."; exit 1; }; \
	done
	rm -rf assets/easy
	mkdir assets/easy
	cp $(TRAINED)/card.json $(TRAINED)/*.safetensors assets/easy

# The paper's ensemble. To fit it to a budget: make gpu-weights ARGS="--fit-minutes 20 --max-minutes 9"
gpu-weights:
	$(MAKE) weights RECIPE=easy-cifar-fs-2x ARGS="--device cuda $(ARGS)"

libraries:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("fewcam needs Python 3.11 or newer. Name one: make run PYTHON=python3.12")'
	@$(PYTHON) -I app/cli/qt_needs.py

# They check the web page, which is served as it is written. Running fewcam needs no Node.js.
$(WEB_TOOLS): package.json
	npm install --no-package-lock --ignore-scripts --no-audit --no-fund
	touch $@

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable '.[dev]'
	touch $@
