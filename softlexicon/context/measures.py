"""How much: a result for a test, and a prescription for a drug."""

from softlexicon.context.cue_lists import CueLists
from softlexicon.context.notes import Mention, Note, Spans
from softlexicon.context.prescriptions import Prescriptions
from softlexicon.context.results import Results


class Measures:
    def __init__(self, lists: CueLists) -> None:
        self.results, self.prescriptions = Results(lists), Prescriptions(lists)

    def of(self, note: Note, mention: Mention) -> Spans:
        if mention.kind == "drug":
            return self.prescriptions.of(note, mention)
        if mention.kind not in ("test", "exam", ""):
            return {}
        result = self.results.of(note.text, mention)
        if mention.kind == "test":
            return result
        # Under other labels, it takes a unit to show what the number is: mg is a dose, and mg/L a result.
        if not mention.kind:
            dose_unit = self.prescriptions.written_after(note, mention.end)[0].get("unit")
            if dose_unit and dose_unit >= result.get("unit", dose_unit):
                return self.prescriptions.of(note, mention)
        return result if "unit" in result else {}
