"""Find the stays with gastric cancer, laparoscopic surgery and then oxaliplatin, and list their CEA values.

python cohort.py facts.jsonl
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

stays = defaultdict(list)
for fact in map(json.loads, Path(sys.argv[1]).read_bytes().splitlines()):
    if fact["is_fact"]:
        stays[fact["住院号"]].append(fact)

for stay, facts in stays.items():
    has_cancer = any(fact["code"] == "D01" for fact in facts)
    operations = [fact["first_date"] for fact in facts if fact["code"] in ("P01", "P02")]
    doses = [fact["first_date"] for fact in facts if "奥沙利铂" in fact["term"]]
    in_order = any(operation and operation < dose for operation in operations for dose in doses)
    if has_cancer and in_order:
        print(stay, "CEA:", "; ".join(fact["values"] for fact in facts if fact["term"] == "CEA"))
