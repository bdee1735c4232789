import ast
from pathlib import Path

import pytest

import softlexicon


def test_editors_see_every_public_name_with_its_own_type():
    tree = ast.parse(Path(softlexicon.__file__).read_text("utf-8"))
    block = next(node for node in tree.body if isinstance(node, ast.If))
    declared = {name.name: line.module for line in block.body for name in line.names}
    assert declared == softlexicon._MODULE_OF


def test_the_command_line_starts_without_the_heavy_libraries(python):
    script = "import sys, softlexicon.cli; print({'torch', 'transformers', 'numpy'} & set(sys.modules))"
    assert python("-c", script).stdout.strip() == "set()"


@pytest.mark.parametrize("imports", ["softlexicon, transformers", "transformers, softlexicon"])
def test_importing_the_package_makes_the_auto_classes_load_its_code(python, checkpoint, imports):
    script = f"""
import sys, {imports}
for auto in (transformers.AutoModelForTokenClassification, transformers.AutoTokenizer):
    print(type(auto.from_pretrained(sys.argv[1])).__module__.partition(".")[0])
"""
    assert python("-c", script, checkpoint).stdout.split() == ["modeling_softlexicon", "tokenization_lexicon"]
