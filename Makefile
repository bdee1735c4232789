PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint

demo: $(VENV)/installed
	$(BIN)/softlexicon predict starter \
		--text "患者因乙状结肠癌入院，全麻下行腹腔镜辅助乙状结肠癌根治术+肠粘连松解术。" \
		--text "复查腹部增强CT见肝左叶低密度灶，白蛋白偏低，予奥沙利铂联合卡培他滨化疗。" \
		--text "本文回顾了62例经皮椎间孔镜下腰椎间盘髓核摘除术的疗效。"
	@echo "Now a short fine-tuning, which adds a label for devices:"
	test -f demo-model/config.json || \
		$(BIN)/softlexicon train examples/devices.jsonl --from starter --output demo-model --resume
	$(BIN)/softlexicon predict demo-model --text "行腹腔镜下胆囊切除术，术毕留置硅胶引流管。"

test: $(VENV)/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: setup.cfg constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/installed-dev: setup.cfg constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@ $(VENV)/installed
