"""A warm annotator, and what it can be asked."""

import zlib
from collections.abc import Iterable
from contextlib import suppress

from starlette.exceptions import HTTPException

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.quoting import visible
from softlexicon.annotation.annotator import Annotator
from softlexicon.annotation.options import Options, Stages
from softlexicon.annotation.tagging import Lot
from softlexicon.context.dates import read_date
from softlexicon.server.jobs import Job
from softlexicon.server.lanes import open_lanes

EXAMPLES = {
    "admission": "主诉：上腹痛3天。\n现病史：患者3天前出现右上腹疼痛，伴恶心，无发热、呕吐。"
    "腹部B超示胆囊结石，考虑急性胆囊炎，建议行腹腔镜下胆囊切除术。\n"
    "既往史：高血压10年，否认糖尿病。2015年行阑尾切除术。\n家族史：其父患胃癌。",
    "discharge": "患者因乙状结肠癌入院，2024-03-12在全麻下行腹腔镜辅助乙状结肠癌根治术+肠粘连松解术。"
    "术后复查白蛋白32g/L，腹部增强CT未见肝转移。予奥沙利铂200mg静滴q3w化疗。",
    "abstract": "目的：比较经皮椎间孔镜下腰椎间盘髓核摘除术与开放手术治疗腰椎间盘突出症的疗效。",
}


class Service:
    """Everything is built and run once here, so that the first request is as quick as any."""

    def __init__(self, model: PathLike, options: Options | None = None) -> None:
        self.annotator = Annotator(model, options)
        self.options = self.annotator.options
        self.labels = list(self.options.labels or self.annotator.tagger.labels)
        # Label Studio asks again about a task only when the version has changed.
        stamp = zlib.crc32(ascii(self.annotator.stamp()).encode())
        self.version = visible(f"{self.annotator.folder.resolve().name}-{stamp:08x}")
        self.offered = Stages(context=True, codes=self.options.stages.codes)
        with suppress(InputError):  # the model's lexicon may have no typed words
            self.annotator.finish([], Stages(elements=True))
            self.offered = self.offered._replace(elements=True)
        self.lanes = open_lanes(self.annotator)
        for lane in self.lanes:
            lane.warm(Job(self.records_of(EXAMPLES.values()), list, self.offered))

    def records_of(self, texts: Iterable[str]) -> Lot:
        """A bare text has no date."""
        no_date = {self.options.date_column: None} if self.options.date_column else {}
        return [{**no_date, "text": text} for text in texts]

    def require(self, stages: Stages) -> None:
        if stages.codes and not self.offered.codes:
            raise HTTPException(422, "There is no code table. Start the server with --code-table TYPE=FILE.")
        if stages.elements and not self.offered.elements:
            raise HTTPException(422, "No word has an element type. Start with --elements --lexicon FILE.")

    def require_dates(self, records: Lot) -> None:
        """The stage's own message would quote the record."""
        if not (column := self.options.date_column):
            return
        for number, record in enumerate(records):
            try:
                read_date(record[column], column)
            except (KeyError, InputError):
                message = f"records[{number}].{column}: Input should be a day, as in 2019-04-16, or null."
                raise HTTPException(422, message) from None
